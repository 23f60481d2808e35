// A team applies column j's row exchange and multipliers to a vector in `$x`.

fn apply_column(a: Square, j: u32, offset: u32, vector: Block, member: u32) {
    let displaced = $x_at(place(vector, j, 0u));
    let value = $x_at(place(vector, j + offset, 0u));
    team_sync();
    if member == 0u {
        $x_set(place(vector, j, 0u), value);
    }
    let is_idle = t_is_zero(value) && t_is_zero(displaced);
    for (var r = 1u + member; r <= min(a.lower, a.rows - 1u - j) && !is_idle; r += TEAM) {
        let at = place(vector, j + r, 0u);
        let multiplier = factors_at(place(a.block, j + r, j));
        $x_set(at, t_fma(t_neg(multiplier), value, t_select($x_at(at), displaced, r == offset)));
    }
    team_sync();
}
