// LU with partial pivoting of a panel of columns, in Crout's order. Rows are exchanged only within the panel.
//
// One workgroup does it all, and an invocation owns every WORKGROUP-th row. Traffic: the panel, through the cache.

#use dense/factor/faults
#use dense/factor/operands
#use lib/quotient
#use lib/size
#use lib/workgroup_share name=best_of_all T=vec2u combine=better

// The row that each step exchanged with.
#write exchanges: u32

// The panel's finished rows of U.
var<workgroup> upper: array<array<T, DENSE_PANEL>, DENSE_PANEL>;

// A candidate for the pivot has the key of its size in x, and its row in y. The first row wins a tie.
fn better(a: vec2u, b: vec2u) -> vec2u {
    return select(a, b, b.x > a.x || (b.x == a.x && b.y < a.y));
}

// Brings an entry up to date with the panel's steps before `step`.
fn eliminate(row: u32, column: u32, step: u32) -> T {
    var value = side_at(row, column);
    for (var k = params.first; k < step; k++) {
        value = t_fma(t_neg(side_at(row, k)), upper[k - params.first][column - params.first], value);
    }
    set_side(row, column, value);
    return value;
}

fn barrier() {
    storageBarrier();
    workgroupBarrier();
}

fn run(group: u32, lane: u32) {
    let column = params.first + lane;
    let steps = params.end - params.first;
    for (var turn = 0u; turn < steps; turn++) {
        let step = params.first + turn;
        var best = vec2u(0u, params.rows - 1u);
        for (var row = step + lane; row < params.rows; row += WORKGROUP) {
            best = better(best, vec2u(key_of(size_of(eliminate(row, step, step))), row));
        }
        let partner = best_of_all(lane, best).y;
        barrier();
        if column < params.end {
            exchange(step, partner, column);
        }
        barrier();
        if column > step && column < params.end {
            upper[turn][lane] = eliminate(step, column, step);
        }
        let pivot = side_at(step, step);
        for (var row = step + 1u + lane; row < params.rows && !t_is_zero(pivot); row += WORKGROUP) {
            set_side(row, step, quotient(side_at(row, step), pivot));
        }
        if lane == 0u {
            exchanges_set(step, partner);
            report(DEPENDENT, step, t_is_zero(pivot));
            report(NOT_FINITE, step, !t_is_finite(pivot));
        }
        barrier();
    }
}
