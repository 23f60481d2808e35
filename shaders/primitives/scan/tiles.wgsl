// The downsweep of a scan in fixed order: each workgroup scans a tile on top of what precedes it.
// Traffic: the input once and the output once.

#use primitives/scan/$place
#use primitives/scan/tile scan=shared PACKS=SCAN_ORDERED_PACKS
#use primitives/scan/store PACKS=SCAN_ORDERED_PACKS

// The inclusive scan of the totals of all tiles but the last.
#read prefixes: T
// 1 if the total of the earlier sections comes first in that scan.
#param carried: u32

fn run(group: u32, lane: u32) {
    var before = op_identity();
    if group + params.carried > 0u {
        before = prefixes_at(group + params.carried - 1u);
    }
    _ = scan_tile(group, lane);
    workgroupBarrier();
    store_tile(group, lane, before);
}
