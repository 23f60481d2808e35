// Cuts a CSR matrix into tiles of equal work (the merge path).
//
// The work is a list of steps: each row's entries, and then one step that ends the row. So row r
// starts at step offsets[r] + r. One invocation finds the row in which one tile starts.

#param tile_steps: u32
#read offsets: u32
#write tile_rows: u32

fn run(group: u32, lane: u32) {
    let tile = group * WORKGROUP + lane;
    if tile >= tile_rows_len() {
        return;
    }
    var row = 0u;
    for (var stride = 1u << 30u; stride > 0u; stride /= 2u) {
        let next = row + stride;
        if next < offsets_len() && offsets_at(next) + next <= tile * params.tile_steps {
            row = next;
        }
    }
    tile_rows_set(tile, row);
}
