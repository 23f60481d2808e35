// Each workgroup's share of the sum of x * y, with x conjugated or plain. Traffic: x and y once.

#use dense/dot_$x
#use lib/fold Total=T
#use lib/workgroup_reduce name=workgroup_total T=T combine=t_add

#read_packed x: T
#read_packed y: T
#write partials: T

fn accumulate(before: T, pack: u32) -> T {
    let xs = x_pack(pack);
    let ys = y_pack(pack);
    var total = before;
    #loop k in 0..T_PACK
    total = t_select(total, t_fma(left(xs[$k]), ys[$k], total), pack * T_PACK + $k < x_len());
    #end
    return total;
}

fn run(group: u32, lane: u32) {
    let total = workgroup_total(lane, fold(group, lane, (x_len() + T_PACK - 1u) / T_PACK, t_zero()));
    if lane == 0u {
        partials_set(group, total);
    }
}
