// Scanning the totals of a tile's packs. The kernel also uses a `workgroup_scan` over `$V`.
//
// Neighbouring invocations hold neighbouring packs, `$PACKS` each, so that loads and stores coalesce.
// Only the packs' totals pass through workgroup memory, where each invocation scans a consecutive run.

const TILE_PACKS = WORKGROUP * $PACKS;

var<workgroup> pack_values: array<$V, TILE_PACKS + TILE_PACKS / 32u>;

// A spare slot in every 32 keeps both the strided and the consecutive accesses off one bank.
fn pack_slot(pack: u32) -> u32 {
    return pack + pack / 32u;
}

fn set_pack_total(pack: u32, total: $V) {
    pack_values[pack_slot(pack)] = total;
}

// Returns the tile's total. A barrier must come before `pack_prefix`.
fn scan_pack_totals(lane: u32) -> $V {
    workgroupBarrier();
    var run_total = $op_identity();
    #loop k in 0..$PACKS
    run_total = $op_combine(run_total, pack_values[pack_slot(lane * $PACKS + $k)]);
    #end
    let scanned = workgroup_scan(lane, run_total);
    var running = scanned.before;
    #loop k in 0..$PACKS
    {
        let slot = pack_slot(lane * $PACKS + $k);
        let next = pack_values[slot];
        pack_values[slot] = running;
        running = $op_combine(running, next);
    }
    #end
    return scanned.total;
}

// The tile's packs before this one, combined.
fn pack_prefix(pack: u32) -> $V {
    return pack_values[pack_slot(pack)];
}
