// One of the two sweeps of a solve with the factors of pivoted/factor, by plain substitution.
//
// One team owns one right-hand side of one matrix, and a step is one column. Traffic: one triangle, and x
// through the cache.

#use banded/sweep/system
#use banded/pivoted/$team

#read exchanges: u32

// A step with U or its transpose, which is the lower triangle of `a`.
fn substitute(a: Square, j: u32, vector: Block, member: u32) {
    let value = t_div(x_at(place(vector, j, 0u)), oriented(diagonal_of(a, j)));
    for (var r = 1u + member; r <= min(a.lower, a.rows - 1u - j); r += TEAM) {
        let at = place(vector, j + r, 0u);
        x_set(at, t_fma(t_neg(oriented(factors_at(place(a.block, j + r, j)))), value, x_at(at)));
    }
    team_sync();
    if member == 0u {
        x_set(place(vector, j, 0u), value);
    }
}

// Applies column j's row exchange and multipliers.
fn apply_column(a: Square, j: u32, offset: u32, vector: Block, member: u32) {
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
fn apply_column_transposed(a: Square, j: u32, offset: u32, vector: Block, member: u32) {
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

fn run(group: u32, lane: u32) {
    let index = team_index(group, lane);
    let task = index / params.columns;
    if task >= params.task_count {
        return;
    }
    let member = lane % TEAM;
    let system = system_of(task, params.backward != 0u);
    if index % params.columns >= system.columns {
        return;
    }
    let a = system.a;
    let vector = Block(place(system.sides, 0u, index % params.columns), system.sides.down, 0u);
    for (var j = params.first_step; j < min(params.end_step, a.rows); j++) {
        if (params.backward != 0u) != is_transposed() {
            substitute(a, j, vector, member);
        } else if is_transposed() {
            apply_column_transposed(a, j, exchanges_at(a.origin + a.rows - 1u - j), vector, member);
        } else {
            apply_column(a, j, exchanges_at(a.origin + j), vector, member);
        }
    }
}
