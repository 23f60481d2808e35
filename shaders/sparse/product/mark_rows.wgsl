// Notes where rows end, in arrays of zeros, for the products by tiles. One invocation owns a row.

#use sparse/offsets m=a

#param tile_entries: u32
// See `carries`.
#write spans: u32
// Empty, or a bit for each entry that ends its row, and the number of those in each word.
#atomic ends: u32
#atomic counts: u32

fn run(group: u32, lane: u32) {
    let row = group * WORKGROUP + lane;
    if row >= a_rows() || a_row_len(row) == 0u {
        return;
    }
    let last = a_offsets_at(row + 1u) - 1u;
    let tiles = vec2u(a_offsets_at(row), last) / params.tile_entries;
    if tiles.x < tiles.y {
        spans_set(2u * tiles.y, row);
        spans_set(2u * tiles.y + 1u, tiles.y - tiles.x);
    }
    if ends_len() != 0u {
        atomicOr(&ends_data[ends_index(last / 32u)], 1u << (last % 32u));
        atomicAdd(&counts_data[counts_index(last / 32u)], 1u);
    }
}
