// C += A B as dot products with the rows of B's transpose: the cubic product, for few columns.
//
// One invocation holds four packs of a row of A, and adds their share to one word of C. Neighbours read neighbouring
// packs. Traffic: A once for each word of a row of C, and the transpose through the cache.

#use bits/cell
#use bits/masks
#use bits/product/store_shared
#use bits/block x=a
#use bits/block x=b

#param columns: u32
#param inner_packs: u32
#read a: vec4u
#read b: vec4u

fn run(group: u32, lane: u32) {
    let cell = cell_of(group, lane);
    if cell.item >= params.items {
        return;
    }
    let slices = (params.inner_packs + 3u) / 4u;
    let word = cell.position / slices;
    let packs = vec4u(cell.position % slices) + vec4u(0u, 1u, 2u, 3u) * slices;
    var held: array<vec4u, 4>;
    #for p in 0..4
    if packs[$p] < params.inner_packs {
        held[$p] = a_at(a_first_pack(cell.item, cell.row) + packs[$p]);
    }
    #end
    var bits = 0u;
    for (var bit = 0u; bit < min(32u, params.columns - word * 32u); bit++) {
        var both = vec4u();
        #for p in 0..4
        if packs[$p] < params.inner_packs {
            both = add(both, held[$p] & b_at(b_first_pack(cell.item, word * 32u + bit) + packs[$p]));
        }
        #end
        bits |= select(u32(!is_zero(both)), countOneBits(both.x ^ both.y ^ both.z ^ both.w) & 1u, CANCELS) << bit;
    }
    if bits != 0u {
        add_word(c_first_pack(cell.item, cell.row) * 4u + word, bits);
    }
}
