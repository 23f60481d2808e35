// y = alpha A x + beta y for a block of a dense matrix's columns.
//
// Neighbouring lanes own neighbouring rows, so they read consecutive values and one element of x.
// Traffic: each value once, x through the cache, y once.

#use sparse/layout/dense
#use sparse/product/rows

struct Row {
    index: u32,
    len: u32,
}

fn share_of_row(row: u32, member: u32) -> T {
    return sum_of_terms(Row(row, params.width), member, params.members);
}

fn term_of(row: Row, position: u32) -> Term {
    return term_unless_zero(position * params.height + row.index, params.first_column + position);
}
