// Cuts the rows of A into the table indices of the Four Russians product.
//
// A group is k bits of a row, which index one table, and a pair is two groups. A pack holds one pair for each of eight
// rows, which are an octet. Row r of the octet has half of word r / 2:
//
// bits 0..8   the group that it looks up first
// bits 8..16  the other
//
// Packs go octet by octet, then pair by pair. Neighbouring octets visit the tables of a round in different orders: the
// number of a group is XORed with that of its octet. One invocation owns one pack, and neighbours take a run of pairs
// so that they share the words of a row. Traffic: A once, the result once.

#use bits/cell
#use bits/masks
#use bits/product/weights
#use bits/read_bits x=a

#param a_rows: u32
#param inner: u32
#param k: u32
#param pairs: u32
// The pairs of a round, which are a power of two.
#param round_pairs: u32
#param run: u32
#write selectors: vec4u

fn run(group: u32, lane: u32) {
    let cell = cell_of(group, lane);
    let octet = cell.position / params.run;
    let pair = cell.row * params.run + cell.position % params.run;
    if cell.item >= params.items || pair >= params.pairs {
        return;
    }
    let first = pair * 2u * params.k;
    let inside = bits_below(i32(params.inner - first));
    let index_mask = (1u << params.k) - 1u;
    var pack = vec4u();
    #for r in 0..8
    if octet * 8u + $r < params.a_rows && is_heavy(cell.item * params.a_rows + octet * 8u + $r) {
        let bits = a_bits(cell.item, octet * 8u + $r, first) & inside;
        let indices = vec2u(bits, bits >> params.k) & vec2u(index_mask);
        let ordered = select(indices, indices.yx, octet % 2u == 1u);
        pack[$r / 2u] |= (ordered.x | (ordered.y << 8u)) << ($r % 2u * 16u);
    }
    #end
    let step = pair ^ ((octet / 2u) & (params.round_pairs - 1u));
    selectors_set((cell.item * params.pairs + step) * (params.width / params.run) + octet, pack);
}
