// `$name(needle)` is the last index of the ascending array `$list` that holds at most `needle`, or else 0.
// Its length `$len` is a power of two, up to 1,024. It has no loop and no branch.

fn $name(needle: u32) -> u32 {
    var index = 0u;
    #for halving in 0..10
    if (512u >> $halving) < $len {
        index += select(0u, 512u >> $halving, $list[(index + (512u >> $halving)) % $len] <= needle);
    }
    #end
    return index;
}
