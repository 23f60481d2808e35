// The steps of a sweep with the Q of orthogonal/panel. pivoted/exchanges has the same two functions.

#read scales: T

// Entry `r` of v. A reflection is its own adjoint, and its transpose is its conjugate.
fn reflector(v: Block, r: u32) -> T {
    let entry = t_select(factors_at(place(v, r, 0u)), t_one(), r == 0u);
    return t_select(entry, t_conj(entry), params.orientation == 1u);
}

// Reflects the row at `head` and the `count` after it, which are `step` apart in `x`.
fn reflect_rows(scale: T, v: Block, head: u32, step: u32, count: u32, member: u32) {
    if !t_is_zero(scale) {
        var share = t_zero();
        for (var r = member; r <= count; r += TEAM) {
            share = t_fma(t_conj(reflector(v, r)), x_at(head + r * step), share);
        }
        let amount = t_scale(real_neg(t_re(scale)), team_total(member, count + 1u, share));
        for (var r = member; r <= count; r += TEAM) {
            x_set(head + r * step, t_fma(reflector(v, r), amount, x_at(head + r * step)));
        }
        team_sync();
    }
}

fn apply_column(a: Square, j: u32, vector: Block, member: u32) {
    let v = Block(place(a.block, j, j), a.block.down, 0u);
    reflect_rows(scales_at(a.origin + j), v, place(vector, j, 0u), vector.down, min(a.lower, a.rows - 1u - j), member);
}

fn apply_column_transposed(a: Square, j: u32, vector: Block, member: u32) {
    let v = Block(place(a.block, j, j), 0u - a.block.across, 0u);
    reflect_rows(scales_at(a.origin + a.rows - 1u - j), v, place(vector, j, 0u), 0u - vector.down, min(a.lower, j), member);
}
