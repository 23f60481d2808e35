// y = alpha A x + beta y for a panel of a dense matrix.
//
// Neighbouring lanes own neighbouring rows, so they read consecutive values and one element of x.
// Traffic: each value once, x through the cache, y once.

#use sparse/layout/dense
#use sparse/product/rows zeros=true

struct Row {
    index: u32,
    len: u32,
}

fn open_row(row: u32) -> Row { return Row(row, params.width); }

fn term_of(row: Row, position: u32) -> Term {
    return Term(position * params.height + row.index, params.first_column + position);
}
