// y = alpha A x + beta y for a matrix in sliced ELL layout.
//
// Neighbouring lanes own neighbouring rows of a slice, so they read consecutive slots.
// Traffic: each slot's value and its 2 or 4 bytes of column once, x through the cache, y once.

#use sparse/layout/sell
#use sparse/product/rows zeros=false

struct Row {
    slice: Slice,
    index: u32,
    len: u32,
}

fn open_row(row: u32) -> Row {
    let slice = slice_at(row / SLICE);
    return Row(slice, row, slice.width);
}

fn term_of(row: Row, position: u32) -> Term {
    return Term(slot_in(row.slice, row.index, position), column_in(row.slice, row.index, position));
}
