// y = alpha A x + beta y for a matrix in BCSR layout.
//
// Neighbouring lanes take the elements of a block, and then those of the next, so together they read consecutive
// values. A large block takes a launch for every few of its columns.
// Traffic: each value once, one index for each block, x through the cache, y once.

#use sparse/layout/bcsr
#use sparse/product/rows

// One element of each block in a row of blocks.
struct Row {
    first_block: u32,
    first_slot: u32,
    column: u32,
    len: u32,
}

fn share_of_row(row: u32, member: u32) -> T {
    let side = params.side;
    let block_row_index = row / side;
    let blocks = block_row(block_row_index);
    let turn = small_quotient(member, params.across_reciprocal);
    let column = params.first_across + member - turn * params.across;
    let first_slot = (blocks.x * side + column - block_row_index) * side + row;
    let len = select(0u, blocks.y - blocks.x, column < side);
    return sum_of_terms(Row(blocks.x, first_slot, column, len), turn, params.along);
}

fn term_of(row: Row, position: u32) -> Term {
    let column = block_columns_at(row.first_block + position) * params.side + row.column;
    return term_unless_zero(row.first_slot + position * (params.side * params.side), column);
}
