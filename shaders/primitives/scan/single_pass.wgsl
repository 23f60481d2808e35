// A scan in one pass, for integers. Traffic: the input once and the output once.
//
// Each workgroup scans a tile, and gets the total of the tiles before it by decoupled look-back.

#use primitives/scan/separate
#use primitives/scan/tile scan=$lanes PACKS=SCAN_PACKS
#use primitives/scan/bits_$segments
#use primitives/scan/store PACKS=SCAN_PACKS
#use lib/look_back V=Value op=value v=value BYTES=T_BYTES

fn restarts(total: Value) -> bool { return has_head(total); }

fn share_of_tile(tile: u32, lane: u32) -> Value {
    var total = value_identity();
    for (var k = 0u; k < SCAN_PACKS; k++) {
        let pack = pack_of(tile * TILE_PACKS + lane * SCAN_PACKS + k);
        total = value_combine(total, pack_total(prepare(pack, source_pack(pack)), heads_in(pack, row_starts_in(pack))));
    }
    return total;
}

fn run(group: u32, lane: u32) {
    let tile = take_tile(lane);
    let total = scan_tile(tile, lane);
    store_tile(tile, lane, item_of(look_back(tile, lane, total)));
}
