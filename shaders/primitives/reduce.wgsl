// Reduces the input to one value for each workgroup, in an order that depends only on its length.
// A second launch with one workgroup reduces those. Traffic: the input once.

#use lib/op/$op T=T t=t
#use lib/fold Total=T
#use lib/workgroup_reduce name=workgroup_total T=T combine=op_combine

#read_packed input: T
#write totals: T

fn accumulate(before: T, pack: u32) -> T {
    let items = input_pack(pack);
    var total = before;
    #loop k in 0..T_PACK
    total = op_combine(total, t_select(op_identity(), items[$k], pack * T_PACK + $k < input_len()));
    #end
    return total;
}

fn run(group: u32, lane: u32) {
    let packs = (input_len() + T_PACK - 1u) / T_PACK;
    let total = workgroup_total(lane, fold(group, lane, packs, op_identity()));
    if lane == 0u {
        totals_set(group, total);
    }
}
