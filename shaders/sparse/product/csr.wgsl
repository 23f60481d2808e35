// y = alpha A x + beta y for a CSR matrix whose rows have similar lengths.
//
// Neighbouring lanes share a row. Traffic: each value, column and offset once, x through the cache, y once.

#use sparse/pattern m=a
#use sparse/product/rows

struct Row {
    first: u32,
    len: u32,
}

fn share_of_row(row: u32, member: u32) -> T {
    return sum_of_terms(Row(a_offsets_at(row), a_row_len(row)), member, params.members);
}

fn term_of(row: Row, position: u32) -> Term {
    return Term(value_at(row.first + position), a_columns_at(row.first + position), true);
}
