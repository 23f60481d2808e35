// y = alpha A x + beta y for a matrix in sliced ELL layout.
//
// Neighbouring lanes own neighbouring rows of a slice, so they read consecutive slots.
// Traffic: each slot's value and its 2 or 4 bytes of column once, x through the cache, y once.

#use sparse/layout/sell
#use sparse/product/rows

fn share_of_row(row: u32, member: u32) -> T {
    return sum_of_terms(slice_row(row), member, params.members);
}

fn term_of(row: Row, position: u32) -> Term {
    let offset = offset_in(row, position);
    let column = min(row.least_column + offset, x_len() - 1u);
    return Term(value_at(row.first_slot + position * SLICE), column, offset != row.padding);
}
