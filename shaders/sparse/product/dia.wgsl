// y = alpha A x + beta y for a matrix in DIA layout.
//
// Neighbouring lanes own neighbouring rows, so they read consecutive values and consecutive elements of x.
// Traffic: each value once and no indices, x through the cache, y once.

#use sparse/layout/dia
#use sparse/product/rows

struct Row {
    index: u32,
    len: u32,
}

fn share_of_row(row: u32, member: u32) -> T {
    return sum_of_terms(Row(row, diagonals_len()), member, params.members);
}

fn term_of(row: Row, position: u32) -> Term {
    return term_unless_zero(position * params.height + row.index, row.index + diagonals_at(position));
}
