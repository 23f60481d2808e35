// x += step p, then p = z + beta p, where z = diagonal * source, or the source if that is empty.
// At the start x is empty and p = z. Moving x here, where p is read anyway, saves a pass over p.
// One invocation owns one pack. Traffic: the source and the diagonal once, x and p read and written.

#use solve/krylov/state access=read
#use solve/cg/cells

#read_packed source: T
#read_packed diagonal: T
#write_packed x: T
#write_packed p: T

fn run(group: u32, lane: u32) {
    if x_len() != 0u && !is_under_way() {
        return;
    }
    let pack = group * WORKGROUP + lane;
    var zs = source_pack(pack);
    var xs = x_pack(pack);
    let ps = p_pack(pack);
    if diagonal_len() != 0u {
        let diagonals = diagonal_pack(pack);
        #loop k in 0..T_PACK
        zs[$k] = t_mul(diagonals[$k], zs[$k]);
        #end
    }
    if x_len() != 0u {
        #loop k in 0..T_PACK
        xs[$k] = t_scale_add(real_cell(X_ALPHA), ps[$k], xs[$k]);
        zs[$k] = t_scale_add(real_cell(BETA), ps[$k], zs[$k]);
        #end
        x_set_pack(pack, xs);
    }
    p_set_pack(pack, zs);
}
