// y = alpha A x + beta y for a matrix in COO layout, by tiles.
//
// Traffic: each value, row and column once, x through the cache, y once.

#use sparse/product/tiles

#read rows: vec4u

fn rows_of(quad: u32) -> vec4u { return rows_at(quad); }

fn ends_of(quad: u32) -> u32 {
    let own = rows_at(quad);
    let next = vec4u(own.yzw, rows_at(min(quad + 1u, rows_len() - 1u)).x);
    let counts = 4u * quad + vec4u(1u, 2u, 3u, 4u);
    let last = vec4u(columns_len());
    let bits = select(vec4u(), vec4u(1u, 2u, 4u, 8u), (counts == last) | ((counts < last) & (own != next)));
    return bits.x | bits.y | bits.z | bits.w;
}
