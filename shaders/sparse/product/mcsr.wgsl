// y = alpha A x + beta y for a matrix in MCSR layout.
//
// Neighbouring lanes share a row, whose first term is the diagonal. Traffic: as for CSR.

#use sparse/layout/mcsr
#use sparse/product/rows

struct Row {
    diagonal: u32,
    rest: u32,
    len: u32,
}

fn share_of_row(row: u32, member: u32) -> T {
    return sum_of_terms(Row(row, rest_offsets_at(row), rest_row_len(row) + 1u), member, params.members);
}

fn term_of(row: Row, position: u32) -> Term {
    let slot = select(row.rest + position - 1u, row.diagonal, position == 0u);
    return Term(value_at(slot), columns_at(slot), true);
}
