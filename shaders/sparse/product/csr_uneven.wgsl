// y = alpha A x + beta y for a CSR matrix with rows of any lengths, by tiles.
//
// Neighbouring lanes multiply neighbouring entries, whose elements of x often share a cache line in a long row, and
// the products change hands in workgroup memory. A bit for each entry stands in for the offsets, so nothing is searched.
// Traffic: each value and column once, 2 bits an entry, x through the cache, y once.

#use sparse/product/tiles
#use sparse/product/values_$stored

#read columns: u32
// A bit for each entry that ends its row, and the number of those before each word.
#read ends: u32
#read ranks: u32
// The rows that have entries.
#read filled_rows: u32

var<workgroup> products: array<T, 4u * WORKGROUP>;

// This spreads the quads of neighbouring lanes over the memory banks.
fn swizzled(index: u32) -> u32 { return index ^ ((index >> 4u) & 3u); }

fn rows_of(quad: u32) -> vec4u {
    let earlier = (vec4u(1u, 2u, 4u, 8u) << vec4u(4u * (quad % 8u))) - 1u;
    let counted = ranks_at(quad / 8u) + countOneBits(vec4u(ends_at(quad / 8u)) & earlier);
    let rank = min(counted, vec4u(filled_rows_len() - 1u));
    return vec4u(filled_rows_at(rank.x), filled_rows_at(rank.y), filled_rows_at(rank.z), filled_rows_at(rank.w));
}

fn run(group: u32, lane: u32) {
    let last = columns_len() - 1u;
    let entries = min(4u * WORKGROUP * group + lane + WORKGROUP * vec4u(0u, 1u, 2u, 3u), vec4u(last));
    let places = vec4u(columns_at(entries.x), columns_at(entries.y), columns_at(entries.z), columns_at(entries.w));
    let factors = array<T, 4>(value_at(entries.x), value_at(entries.y), value_at(entries.z), value_at(entries.w));
    let quad = min(group * WORKGROUP + lane, last / 4u);
    let row_ends = select(0u, (ends_at(quad / 8u) >> (4u * (quad % 8u))) & 15u, quad == group * WORKGROUP + lane);
    let gathered = array<T, 4>(x_at(places.x), x_at(places.y), x_at(places.z), x_at(places.w));
    let own_rows = rows_of(quad);
    #loop k in 0..4
    products[swizzled(lane) + $k * WORKGROUP] = t_mul(factors[$k], gathered[$k]);
    #end
    workgroupBarrier();
    let first = swizzled(4u * lane);
    let terms = array<T, 4>(products[first], products[first ^ 1u], products[first ^ 2u], products[first ^ 3u]);
    add_up_tile(group, lane, terms, own_rows, row_ends);
}
