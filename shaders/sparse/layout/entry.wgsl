// An entry of a matrix in compressed rows.
//
// Each layout beside this file has `slot_of(entry)`, which is NOWHERE for an entry that it doesn't hold, and
// `place_of(slot)`, the row and the column. The column of padding is NOWHERE, or else its value is 0.

#use sparse/nowhere

struct Entry {
    row: u32,
    column: u32,
    // Within its row.
    position: u32,
    row_len: u32,
}
