// Strides the whole grid over `count` items, calling the kernel's `accumulate(total, item)`.
//
// Several items are taken in a step so that their loads overlap, and so `accumulate` also meets
// items past the end.

fn fold(group: u32, lane: u32, count: u32, start: $Total) -> $Total {
    const TILE = WORKGROUP * FOLD_ITEMS;
    var total = start;
    for (var first = group * TILE + lane; first < count; first += params.groups * TILE) {
        #loop k in 0..FOLD_ITEMS
        total = accumulate(total, first + $k * WORKGROUP);
        #end
    }
    return total;
}
