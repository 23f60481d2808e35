// One of the two sweeps of a solve with the factors of pivoted/factor or orthogonal/panel, by plain substitution.
//
// One team owns one right-hand side of one matrix, and a step is one column. Traffic: one triangle, and x
// through the cache.

#use banded/sweep/system
#use banded/pivoted/$team
#use banded/pivoted/$steps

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
            apply_column_transposed(a, j, vector, member);
        } else {
            apply_column(a, j, vector, member);
        }
    }
}
