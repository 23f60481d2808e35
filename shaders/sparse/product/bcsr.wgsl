// y = alpha A x + beta y for a matrix in BCSR layout.
//
// A row of blocks is one dense matrix, stored column by column. Neighbouring lanes take its rows and the members of a
// team take its columns, so together they read consecutive values.
// Traffic: each value once, one index for each block, x through the cache, y once.

#use sparse/layout/bcsr
#use sparse/product/rows zeros=true

struct Row {
    first_block: u32,
    first_slot: u32,
    len: u32,
}

fn open_row(row: u32) -> Row {
    let side = params.side;
    let blocks = block_row(row / side);
    return Row(blocks.x, blocks.x * side * side + row % side, (blocks.y - blocks.x) * side);
}

fn term_of(row: Row, position: u32) -> Term {
    let block = position / params.side;
    let column = (block_columns_at(row.first_block + block) - block) * params.side + position;
    return Term(row.first_slot + position * params.side, column);
}
