// Where the block `$x` lies in its array.
//
// A row is a run of words with the lowest bit first. The array starts with the block's first row. The parameter is:
//
// x  the words from row to row
// y  the words from item to item of a batch
// z  the block's first column

#param $x_block: vec4u

// The word at which the matrix's row starts.
fn $x_row(item: u32, row: u32) -> u32 {
    return item * params.$x_block.y + row * params.$x_block.x;
}

fn $x_first_column() -> u32 {
    return params.$x_block.z;
}

// The pack of 128 bits at which the block's row starts, in a block whose first column is a multiple of 128.
fn $x_first_pack(item: u32, row: u32) -> u32 {
    return $x_row(item, row) / 4u + $x_first_column() / 128u;
}
