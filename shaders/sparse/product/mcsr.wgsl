// y = alpha A x + beta y for a matrix in MCSR layout.
//
// Neighbouring lanes share a row, whose first term is the diagonal. Traffic: as for CSR.

#use sparse/layout/mcsr
#use sparse/product/rows zeros=false

struct Row {
    diagonal: u32,
    rest: u32,
    len: u32,
}

fn open_row(row: u32) -> Row { return Row(row, rest_offsets_at(row), rest_row_len(row) + 1u); }

fn term_of(row: Row, position: u32) -> Term {
    let slot = select(row.rest + position - 1u, row.diagonal, position == 0u);
    return Term(slot, columns_at(slot));
}
