// A scan in one pass, for integers. Traffic: the input once and the output once.
//
// Each workgroup scans a tile, publishes its total, and looks back for everything before it.

#use lib/op/$op
#use primitives/scan/separate
#use primitives/scan/tile
#use primitives/scan/look_back

// What look_back does in place of waiting: this invocation's share of another tile's total.
fn share_of_tile(tile: u32, lane: u32) -> T {
    var total = op_identity();
    for (var k = 0u; k < SCAN_PACKS; k++) {
        total = op_combine(total, pack_total(load_pack(tile * TILE_PACKS + lane * SCAN_PACKS + k)));
    }
    return total;
}

fn run(group: u32, lane: u32) {
    let tile = take_tile(lane);
    let total = scan_tile(tile, lane);
    store_tile(tile, lane, look_back(tile, lane, total));
}
