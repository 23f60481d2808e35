// y = alpha A x + beta y for a matrix in ELL layout.
//
// Neighbouring lanes own neighbouring rows, so they read consecutive slots.
// Traffic: each slot's value and column once, x through the cache, y once.

#use sparse/layout/ell
#use sparse/product/rows

struct Row {
    index: u32,
    len: u32,
}

fn share_of_row(row: u32, member: u32) -> T {
    return sum_of_terms(Row(row, params.width), member, params.members);
}

fn term_of(row: Row, position: u32) -> Term {
    let slot = position * params.height + row.index;
    return term_unless_outside(slot, columns_at(slot));
}
