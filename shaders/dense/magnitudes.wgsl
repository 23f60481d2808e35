// For each workgroup's run of x: the sum of the magnitudes, the largest of them, and the first place that has it.
//
// With `squares`, the sum is that of their squares and is replaced by its root, which suits only integers.
// A NaN is the largest. Traffic: x once.

#use dense/magnitude_$kind
#use lib/workgroup_reduce name=workgroup_total T=Summary combine=joined

#param squares: u32
#read x: T
#write sums: U
#write largest: U
#write places: u32

struct Summary {
    sum: U,
    largest: U,
    place: u32,
}

fn joined(a: Summary, b: Summary) -> Summary {
    let larger = u_max(a.largest, b.largest);
    let a_place = select(0xffffffffu, a.place, u_same(a.largest, larger));
    let b_place = select(0xffffffffu, b.place, u_same(b.largest, larger));
    return Summary(u_add(a.sum, b.sum), larger, min(a_place, b_place));
}

fn run(group: u32, lane: u32) {
    var own = Summary(u_zero(), u_zero(), 0xffffffffu);
    let end = min((group + 1u) * MAGNITUDE_ITEMS * WORKGROUP, x_len());
    for (var index = group * MAGNITUDE_ITEMS * WORKGROUP + lane; index < end; index += WORKGROUP) {
        let size = magnitude(x_at(index));
        own = joined(own, Summary(u_select(size, u_mul(size, size), params.squares != 0u), size, index));
    }
    let total = workgroup_total(lane, own);
    if lane == 0u {
        sums_set(group, u_select(total.sum, u_sqrt(total.sum), params.squares != 0u));
        largest_set(group, total.largest);
        places_set(group, total.place);
    }
}
