// Blocks of bytes that lie side by side, each from the start of a granule. The rest of its last granule is rubbish.

// The block of each granule, as the four fields below. The last entry stands for all later granules too.
#read granules: vec4u

struct Block {
    number: u32,
    start: u32,
    len: u32,
    // A word that each stage gives its own meaning.
    tag: u32,
}

fn block_at(position: u32) -> Block {
    let entry = granules_at(min(position / GRANULE, granules_len() - 1u));
    return Block(entry.x, entry.y, entry.z, entry.w);
}

fn end_of(block: Block) -> u32 {
    return block.start + block.len;
}
