// y = alpha A x + beta y for a matrix in DIA layout.
//
// Neighbouring lanes own neighbouring rows, so they read consecutive values and consecutive elements of x.
// Traffic: each value once and no indices, x through the cache, y once.

#use sparse/layout/dia
#use sparse/product/rows zeros=true

struct Row {
    index: u32,
    len: u32,
}

fn open_row(row: u32) -> Row { return Row(row, diagonals_len()); }

fn term_of(row: Row, position: u32) -> Term {
    return Term(position * params.height + row.index, row.index + diagonals_at(position));
}
