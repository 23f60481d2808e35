// Scanning one tile, which stays in registers between `scan_tile` and `store_tile`.
//
// Neighbouring invocations hold neighbouring packs, so loads and stores coalesce. Only the packs'
// totals pass through workgroup memory, where each invocation scans a consecutive run of them.
// Rubbish past the end of the input reaches only elements that are never stored.

#use lib/workgroup_scan_$lanes

#param exclusive: u32

const TILE_PACKS = WORKGROUP * SCAN_PACKS;

var<private> held: array<array<T, T_PACK>, SCAN_PACKS>;
var<workgroup> pack_prefixes: array<T, TILE_PACKS + TILE_PACKS / 32u>;

// A spare slot in every 32 keeps both the strided and the consecutive accesses off one bank.
fn padded(pack: u32) -> u32 {
    return pack + pack / 32u;
}

fn pack_total(items: array<T, T_PACK>) -> T {
    var total = items[0];
    #for k in 1..T_PACK
    total = op_combine(total, items[$k]);
    #end
    return total;
}

// Loads the tile and returns its total. A barrier must come before `store_tile`.
fn scan_tile(tile: u32, lane: u32) -> T {
    #for k in 0..SCAN_PACKS
    held[$k] = load_pack(tile * TILE_PACKS + $k * WORKGROUP + lane);
    #end
    #for k in 0..SCAN_PACKS
    pack_prefixes[padded($k * WORKGROUP + lane)] = pack_total(held[$k]);
    #end
    workgroupBarrier();
    var run_total = op_identity();
    for (var k = 0u; k < SCAN_PACKS; k++) {
        run_total = op_combine(run_total, pack_prefixes[padded(lane * SCAN_PACKS + k)]);
    }
    let scanned = workgroup_scan(lane, run_total);
    var running = scanned.before;
    for (var k = 0u; k < SCAN_PACKS; k++) {
        let slot = padded(lane * SCAN_PACKS + k);
        let next = pack_prefixes[slot];
        pack_prefixes[slot] = running;
        running = op_combine(running, next);
    }
    return scanned.total;
}

fn scan_pack(before: T, items: array<T, T_PACK>) -> array<T, T_PACK> {
    var running = before;
    var result: array<T, T_PACK>;
    #for k in 0..T_PACK
    {
        let next = op_combine(running, items[$k]);
        result[$k] = t_select(next, running, params.exclusive != 0u);
        running = next;
    }
    #end
    return result;
}

// Stores the scanned tile, given everything before it combined.
fn store_tile(tile: u32, lane: u32, before: T) {
    #for k in 0..SCAN_PACKS
    {
        let pack = $k * WORKGROUP + lane;
        output_set_pack(tile * TILE_PACKS + pack, scan_pack(op_combine(before, pack_prefixes[padded(pack)]), held[$k]));
    }
    #end
}
