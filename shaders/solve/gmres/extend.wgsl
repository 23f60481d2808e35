// Takes a panel's vectors out of u, for the second time, and out of its product w, for the first.
// With the last panel, u joins the basis, w becomes the next u, and the shares of its square are left.
//
// The grid strides over the packs. Traffic: each vector once, u and w in, and two vectors out.

#use solve/basis/vectors access=write_packed
#use solve/krylov/state access=read
#use solve/gmres/cells
#use lib/workgroup_reduce name=workgroup_total T=Real combine=real_add

#param is_last: u32
// The results of basis/dots for u and w.
#read projections: T
#write_packed u: T
#write_packed w: T
#write shares: T

fn minus_projection(vector: u32, which: u32) -> T {
    let projection = projections_at(2u * (params.first + min(vector, params.count)) + which);
    return t_select(t_zero(), t_neg(projection), vector < params.count);
}

fn run(group: u32, lane: u32) {
    if !is_running() {
        return;
    }
    var square = real_zero();
    for (var pack = group * WORKGROUP + lane; pack < params.stride; pack += params.groups * WORKGROUP) {
        var us = u_pack(pack);
        var ws = w_pack(pack);
        for (var vector = 0u; vector < params.count; vector += BASIS_TERMS) {
            var terms: array<Pack, BASIS_TERMS>;
            #for v in 0..BASIS_TERMS
            terms[$v] = vector_pack(vector + $v, pack);
            #end
            #loop v in 0..BASIS_TERMS
            us = add_multiple(us, minus_projection(vector + $v, 0u), terms[$v]);
            ws = add_multiple(ws, minus_projection(vector + $v, 1u), terms[$v]);
            #end
        }
        if params.is_last == 0u {
            u_set_pack(pack, us);
            w_set_pack(pack, ws);
            continue;
        }
        #loop k in 0..T_PACK
        us[$k] = t_scale(real_cell(U_FACTOR), us[$k]);
        ws[$k] = t_scale(real_cell(W_FACTOR), t_fma(t_neg(scalar_cell(LAST_PROJECTION)), us[$k], ws[$k]));
        if pack * T_PACK + $k < u_len() {
            square = t_real_dot_add(ws[$k], ws[$k], square);
        }
        #end
        basis_set_pack(params.count * params.stride + pack, us);
        u_set_pack(pack, ws);
    }
    let share = workgroup_total(lane, square);
    if lane == 0u {
        shares_set(group, t_from_parts(share, real_zero()));
    }
}
