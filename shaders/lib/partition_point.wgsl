// `$name(len, needle)` is the number of leading indices below `len` for which `$precedes(index, needle)` holds.
// Whatever the data, it takes at most 32 steps and its result is at most `len`.

fn $name(len: u32, needle: $Needle) -> u32 {
    var low = 0u;
    var high = len;
    while low < high {
        let middle = low + (high - low) / 2u;
        if $precedes(middle, needle) {
            low = middle + 1u;
        } else {
            high = middle;
        }
    }
    return low;
}
