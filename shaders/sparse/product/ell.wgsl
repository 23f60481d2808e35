// y = alpha A x + beta y for a matrix in ELL layout.
//
// Neighbouring lanes own neighbouring rows, so they read consecutive slots.
// Traffic: each slot's value and column once, x through the cache, y once.

#use sparse/layout/ell
#use sparse/product/rows zeros=false

struct Row {
    index: u32,
    len: u32,
}

fn open_row(row: u32) -> Row { return Row(row, params.width); }

fn term_of(row: Row, position: u32) -> Term {
    let slot = position * params.height + row.index;
    return Term(slot, columns_at(slot));
}
