// The pairs of sorted runs that a launch merges. The kernel defines `output_count()`.

#use primitives/merge/by_$by

// The length of each run in a pass of a sort, where `a` and `b` are the same array. With 0, they are the only two runs.
#param run_length: u32
#read a: T
#read b: T

const TILE = WORKGROUP * MERGE_ITEMS;

struct Pair {
    // The start and length in `a`, and then in `b`.
    runs: vec4u,
    // Where their merge starts in the output.
    start: u32,
}

// The pair whose merge holds `place`, which is less than `output_count()`.
fn pair_at(place: u32) -> Pair {
    if params.run_length == 0u {
        return Pair(vec4u(0u, a_len(), 0u, b_len()), 0u);
    }
    let start = (place / params.run_length & ~1u) * params.run_length;
    let left = output_count() - start;
    let first = min(params.run_length, left);
    return Pair(vec4u(start, first, start + first, min(params.run_length, left - first)), start);
}
