// Merge path: how many of the first `diagonal` elements of a merge come from its first run. Ties go to that run.
//
// `runs` is (first run's start, its length, second run's start, its length). `$a` and `$b` fetch the two runs' keys.
// Whatever the comparison says, neither run is asked for more than it has.

fn split(runs: vec4u, diagonal: u32) -> u32 {
    var low = diagonal - min(diagonal, runs.w);
    var high = min(diagonal, runs.y);
    while low < high {
        let middle = low + (high - low) / 2u;
        if before($b(runs.z + diagonal - 1u - middle), $a(runs.x + middle)) {
            high = middle;
        } else {
            low = middle + 1u;
        }
    }
    return low;
}
