// y = alpha A x + beta y for a matrix in COO layout, by tiles.
//
// An invocation loads its quad 16 bytes at a time. Traffic: each value, row and column once, x through the cache, y once.

#use sparse/product/tiles
#use sparse/product/quads_$stored

#param entries: u32
#read rows: vec4u
#read columns: vec4u

fn run(group: u32, lane: u32) {
    let quad = min(group * WORKGROUP + lane, rows_len() - 1u);
    let places = min(columns_at(quad), vec4u(x_len() - 1u));
    let factors = values_of(quad);
    let own_rows = rows_at(quad);
    let next_rows = vec4u(own_rows.yzw, rows_at(min(quad + 1u, rows_len() - 1u)).x);
    var terms: array<T, 4>;
    #loop k in 0..4
    terms[$k] = t_mul(factors[$k], x_at(places[$k]));
    #end
    let counts = 4u * (group * WORKGROUP + lane) + vec4u(1u, 2u, 3u, 4u);
    let last = vec4u(params.entries);
    let bits = select(vec4u(), vec4u(1u, 2u, 4u, 8u), (counts == last) | ((counts < last) & (own_rows != next_rows)));
    add_up_tile(group, lane, terms, own_rows, bits.x | bits.y | bits.z | bits.w);
}
