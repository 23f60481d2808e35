// The upsweep of a scan in fixed order: the total of each tile. Traffic: the input once.

#read_packed source: T
#write totals: T
// Whether each tile holds the head of a segment, or empty.
#write heads: u32

#use primitives/scan/tile scan=shared PACKS=SCAN_ORDERED_PACKS

fn run(group: u32, lane: u32) {
    let total = scan_tile(group, lane);
    if lane == 0u {
        totals_set(group, item_of(total));
        if heads_len() != 0u {
            heads_set(group, u32(has_head(total)));
        }
    }
}
