// The shares of r . r and r . z, for a preconditioner that is applied on its own. Traffic: r and z once.

#use dense/write_sums count=2
#use lib/fold Total=Sums

#read_packed r: T
#read_packed z: T

fn accumulate(before: Sums, pack: u32) -> Sums {
    let rs = r_pack(pack);
    let zs = z_pack(pack);
    var sums = before;
    #loop k in 0..T_PACK
    if pack * T_PACK + $k < r_len() {
        sums = Sums(t_real_dot_add(rs[$k], rs[$k], sums[0]), t_real_dot_add(rs[$k], zs[$k], sums[1]));
    }
    #end
    return sums;
}

fn run(group: u32, lane: u32) {
    write_sums(group, lane, fold(group, lane, (r_len() + T_PACK - 1u) / T_PACK, Sums()));
}
