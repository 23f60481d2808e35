// The last of `count` positions, which `$at` fetches in ascending order, that is at most `position`; or else the first.

fn last_at_or_before(position: u32, count: u32) -> u32 {
    var low = 0u;
    var high = count;
    while low + 1u < high {
        let middle = low + (high - low) / 2u;
        if $at(middle) <= position {
            low = middle;
        } else {
            high = middle;
        }
    }
    return low;
}
