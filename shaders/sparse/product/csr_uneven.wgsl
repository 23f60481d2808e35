// y = alpha A x + beta y for a CSR matrix with rows of any lengths, by tiles.
//
// A bit for each entry stands in for the offsets, so nothing is searched.
// Traffic: each value and column once, 2 bits an entry, x through the cache, y once.

#use sparse/product/tiles

// A bit for each entry that ends its row, and the number of those before each word.
#read ends: u32
#read ranks: u32
// The rows that have entries.
#read filled_rows: u32

fn rows_of(quad: u32) -> vec4u {
    let earlier = (vec4u(1u, 2u, 4u, 8u) << vec4u(4u * (quad % 8u))) - 1u;
    let counted = ranks_at(quad / 8u) + countOneBits(vec4u(ends_at(quad / 8u)) & earlier);
    let rank = min(counted, vec4u(filled_rows_len() - 1u));
    return vec4u(filled_rows_at(rank.x), filled_rows_at(rank.y), filled_rows_at(rank.z), filled_rows_at(rank.w));
}

fn ends_of(quad: u32) -> u32 { return (ends_at(quad / 8u) >> (4u * (quad % 8u))) & 15u; }
