// A region of a matrix, by the entries that it takes in:
// bit 0  those below the diagonal
// bit 1  those on it
// bit 2  those above it

#param region: u32

fn is_in_region(row: u32, column: u32) -> bool {
    return ((params.region >> (u32(column >= row) + u32(column > row))) & 1u) != 0u;
}
