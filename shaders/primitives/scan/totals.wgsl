// The first pass of a scan in fixed order: the total of each tile. Traffic: the input once.

#use lib/op/$op
#use lib/workgroup_reduce name=workgroup_total T=T combine=op_combine

#read_packed input: T
#write totals: T

fn run(group: u32, lane: u32) {
    var total = op_identity();
    for (var step = 0u; step < SCAN_PACKS; step++) {
        let items = input_pack((group * SCAN_PACKS + step) * WORKGROUP + lane);
        #for k in 0..T_PACK
        total = op_combine(total, items[$k]);
        #end
    }
    total = workgroup_total(lane, total);
    if lane == 0u {
        totals_set(group, total);
    }
}
