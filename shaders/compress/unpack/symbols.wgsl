// Decodes the symbols of blocks whose groups have been found. A block's tag is the number of its cursor.
//
// Each symbol gives a byte of `ranks` for move-to-front, and a byte of `digits`, which is 0 unless the symbol is a
// digit of a run. One invocation owns two groups, which fill whole words.

#use compress/lib/blocks
#use compress/lib/reader
#use compress/huffman/look_up
#use compress/unpack/cursor

#read cursors: Cursor
#read groups: u32
#write ranks: u32
#write digits: u32

const PAIR = 2u * GROUP;
const PAIRS_IN_GRANULE = (GRANULE + PAIR - 1u) / PAIR;

fn run(group: u32, lane: u32) {
    let granule = (group * WORKGROUP + lane) / PAIRS_IN_GRANULE * GRANULE;
    let block = block_at(granule);
    let first = ((granule - block.start + PAIR - 1u) / PAIR + (group * WORKGROUP + lane) % PAIRS_IN_GRANULE) * PAIR;
    if first >= min(block.len, granule - block.start + GRANULE) {
        return;
    }
    let first_group = cursors_at(block.tag).first_group + first / GROUP;
    let count = min(block.len - first, PAIR);
    let selected = vec2u(groups_at(first_group), groups_at(first_group + (count - 1u) / GROUP));
    read_from(0u, selected.x >> 3u);
    var words = vec2u();
    for (var index = 0u; index < count; index++) {
        let found = look_up(block.tag * TABLES + (select(selected.x, selected.y, index >= GROUP) & 7u), peek());
        skip(found.bits);
        let bytes = select(vec2u(found.symbol - 1u, 0u), vec2u(0u, found.symbol + 1u), found.symbol < 2u);
        words |= bytes << vec2u(index % 4u * 8u);
        if index % 4u == 3u || index + 1u == count {
            ranks_set((block.start + first + index) / 4u, words.x);
            digits_set((block.start + first + index) / 4u, words.y);
            words = vec2u();
        }
    }
}
