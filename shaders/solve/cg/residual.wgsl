// r -= alpha q, with the shares of r . r and of r . z, where z = diagonal * r, or r if that is empty.
// At the start q is empty and r stays. Traffic: r, q and the diagonal once, and r written once.

#use solve/krylov/state access=read
#use solve/cg/cells
#use dense/write_sums count=2
#use lib/fold Total=Sums

#read_packed q: T
#read_packed diagonal: T
#write_packed r: T

fn accumulate(before: Sums, pack: u32) -> Sums {
    var sums = before;
    if pack * T_PACK >= r_len() {
        return sums;
    }
    var rs = r_pack(pack);
    let qs = q_pack(pack);
    let diagonals = diagonal_pack(pack);
    if q_len() != 0u {
        let step = real_neg(real_cell(ALPHA));
        #loop k in 0..T_PACK
        rs[$k] = t_scale_add(step, qs[$k], rs[$k]);
        #end
        r_set_pack(pack, rs);
    }
    #loop k in 0..T_PACK
    if pack * T_PACK + $k < r_len() {
        sums[0] = t_real_dot_add(rs[$k], rs[$k], sums[0]);
        if diagonal_len() != 0u {
            sums[1] = t_real_dot_add(rs[$k], t_mul(diagonals[$k], rs[$k]), sums[1]);
        }
    }
    #end
    return sums;
}

fn run(group: u32, lane: u32) {
    if q_len() != 0u && !is_under_way() {
        return;
    }
    var sums = fold(group, lane, (r_len() + T_PACK - 1u) / T_PACK, Sums());
    if diagonal_len() == 0u {
        sums[1] = sums[0];
    }
    write_sums(group, lane, sums);
}
