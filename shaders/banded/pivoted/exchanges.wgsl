// The steps of a sweep with the L of pivoted/factor.

#read exchanges: u32

// Applies column j's row exchange and multipliers.
fn apply_column(a: Square, j: u32, vector: Block, member: u32) {
    let offset = exchanges_at(a.origin + j);
    let displaced = x_at(place(vector, j, 0u));
    let value = x_at(place(vector, j + offset, 0u));
    team_sync();
    if member == 0u {
        x_set(place(vector, j, 0u), value);
    }
    let is_idle = t_is_zero(value) && t_is_zero(displaced);
    for (var r = 1u + member; r <= min(a.lower, a.rows - 1u - j) && !is_idle; r += TEAM) {
        let at = place(vector, j + r, 0u);
        let multiplier = factors_at(place(a.block, j + r, j));
        x_set(at, t_fma(t_neg(multiplier), value, t_select(x_at(at), displaced, r == offset)));
    }
    team_sync();
}

// The transpose of `apply_column`, with the matrix transposed and reversed.
fn apply_column_transposed(a: Square, j: u32, vector: Block, member: u32) {
    let offset = exchanges_at(a.origin + a.rows - 1u - j);
    let before = min(a.lower, j);
    var share = t_zero();
    for (var r = 1u + member; r <= before; r += TEAM) {
        share = t_fma(oriented(factors_at(place(a.block, j, j - r))), x_at(place(vector, j - r, 0u)), share);
    }
    let sum = team_total(member, before, share);
    if member == 0u {
        let value = t_sub(x_at(place(vector, j, 0u)), sum);
        x_set(place(vector, j, 0u), x_at(place(vector, j - offset, 0u)));
        x_set(place(vector, j - offset, 0u), value);
    }
    team_sync();
}
