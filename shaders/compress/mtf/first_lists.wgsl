// Puts the bytes that a block uses, in order, in the slot of its first chunk. One invocation owns one granule.

#use compress/lib/blocks
#use compress/mtf/slots

#param chunks: u32
// 256 bits for each block. If it is empty, every byte is used.
#read used: u32
#write slots: u32

fn run(group: u32, lane: u32) {
    let position = (group * WORKGROUP + lane) * GRANULE;
    let block = block_at(position);
    if position / CHUNK >= params.chunks || position != block.start {
        return;
    }
    let slot = position / CHUNK * SLOT_WORDS;
    var count = 0u;
    var word = 0u;
    for (var byte = 0u; byte < 256u; byte++) {
        if used_len() == 0u || (used_at(8u * block.number + byte / 32u) & (1u << (byte % 32u))) != 0u {
            word = select(word, 0u, count % 4u == 0u) | (byte << (count % 4u * 8u));
            slots_set(slot + count / 4u, word);
            count++;
        }
    }
    slots_set(slot + COUNT_WORD, count);
}
