// A scan in one pass, for integers. Traffic: the input once and the output once.
//
// Each workgroup scans a tile, publishes its total, and looks back for everything before it.

#use primitives/scan/separate
#use primitives/scan/tile scan=$lanes PACKS=SCAN_PACKS
#use primitives/scan/store PACKS=SCAN_PACKS
#use lib/look_back V=T v=t BYTES=T_BYTES

fn share_of_tile(tile: u32, lane: u32) -> T {
    var total = op_identity();
    for (var k = 0u; k < SCAN_PACKS; k++) {
        let pack = pack_of(tile * TILE_PACKS + lane * SCAN_PACKS + k);
        total = op_combine(total, pack_total(prepare(pack, source_pack(pack)), 0u));
    }
    return total;
}

fn run(group: u32, lane: u32) {
    let tile = take_tile(lane);
    let total = scan_tile(tile, lane);
    store_tile(tile, lane, look_back(tile, lane, total));
}
