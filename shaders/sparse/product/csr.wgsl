// y = alpha A x + beta y for a CSR matrix whose rows have similar lengths.
//
// Neighbouring lanes share a row. Traffic: each value, column and offset once, x through the cache, y once.

#use sparse/pattern m=a
#use sparse/product/rows zeros=false

struct Row {
    first: u32,
    len: u32,
}

fn open_row(row: u32) -> Row { return Row(a_offsets_at(row), a_row_len(row)); }

fn term_of(row: Row, position: u32) -> Term { return Term(row.first + position, a_columns_at(row.first + position)); }
