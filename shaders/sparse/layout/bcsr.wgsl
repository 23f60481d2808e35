// BCSR: square blocks in compressed rows, each stored column by column. Zeros fill the gaps and the ragged edge.

#use sparse/layout/entry
#use sparse/pattern m=block

#param side: u32
// For the product: the members of a team that share a block, and those that take turns at blocks.
#param across: u32
#param across_reciprocal: u32
#param along: u32

fn slot_of(entry: Entry) -> u32 {
    let side = params.side;
    return (block_find(entry.row / side, entry.column / side) * side + entry.column % side) * side + entry.row % side;
}

fn place_of(slot: u32) -> vec2u {
    let side = params.side;
    let block = slot / side / side;
    return vec2u(block_row_of(block), block_columns_at(block)) * side + vec2u(slot, slot / side) % side;
}
