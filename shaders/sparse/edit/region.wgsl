// A part of a matrix: a bit each for below, on and above the diagonal.

#param region: u32

fn is_in_region(row: u32, column: u32) -> bool {
    return ((params.region >> (u32(column >= row) + u32(column > row))) & 1u) != 0u;
}
