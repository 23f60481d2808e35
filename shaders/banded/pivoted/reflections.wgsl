// The steps of a sweep with the Q of orthogonal/panel. pivoted/exchanges has the same two functions.

#read scales: T

// Reflects `count` rows and their head. `v` is the place of the head's entry, and rows are `step` apart in `x`.
fn reflect_rows(scale: T, v: Block, head: u32, step: u32, count: u32, member: u32) {
    // A reflection is its own adjoint.
    let is_conjugated = params.orientation == 1u;
    if t_is_zero(scale) {
        return;
    }
    // The first turn finds the product with v, and the second subtracts that much of v.
    var total = t_zero();
    var own = t_zero();
    for (var turn = 0u; turn < 2u; turn++) {
        var share = t_zero();
        for (var r = member; r <= count; r += TEAM) {
            let entry = t_select(factors_at(place(v, r, 0u)), t_one(), r == 0u);
            let factor = t_select(entry, t_conj(entry), is_conjugated == (turn == 1u));
            if turn == 0u || count >= TEAM {
                own = x_at(head + r * step);
            }
            share = t_fma(factor, t_select(own, total, turn == 1u), t_select(share, own, turn == 1u));
            if turn == 1u {
                x_set(head + r * step, share);
            }
        }
        if turn == 0u {
            total = t_scale(real_neg(t_re(scale)), team_total(member, count + 1u, share));
        }
    }
    team_sync();
}

fn apply_column(a: Square, j: u32, vector: Block, member: u32) {
    let v = Block(place(a.block, j, j), a.block.down, 0u);
    reflect_rows(scales_at(a.origin + j), v, place(vector, j, 0u), vector.down, min(a.lower, a.rows - 1u - j), member);
}

fn apply_column_transposed(a: Square, j: u32, vector: Block, member: u32) {
    let v = Block(place(a.block, j, j), 0u - a.block.across, 0u);
    reflect_rows(scales_at(a.origin + a.rows - 1u - j), v, place(vector, j, 0u), 0u - vector.down, min(a.lower, j), member);
}
