// x = (L D)⁻¹ x or U⁻¹ x or both, for the factors of factor/narrow.
//
// One invocation owns one right-hand side of one matrix. For each of the next NARROW rows, `owed` holds the sum that is
// still to be subtracted from it. A step is SWEEP_ROWS rows, whose loads are issued together. Traffic: one triangle,
// and x twice.

#use banded/sweep/system

// Whether the backward sweep follows the forward one.
#param both: u32

fn sweep(system: System, side: u32, is_backward: bool) {
    let triangle = lower_triangle(system.a);
    let end = min(params.end_step * SWEEP_ROWS, triangle.rows);

    var owed: array<T, NARROW + 1u>;
    var given: array<T, SWEEP_ROWS>;
    var pivots: array<T, SWEEP_ROWS>;
    var columns: array<array<T, NARROW>, SWEEP_ROWS>;
    // Each turn of the loop loads the next one's rows. Otherwise the compiler would put each load just before its use.
    let first = params.first_step * SWEEP_ROWS;
    for (var next = first; next < end + SWEEP_ROWS; next += SWEEP_ROWS) {
        if next != first {
            #loop j in 0..SWEEP_ROWS
            given[$j] = t_sub(given[$j], owed[0]);
            // The sums for rows past the last are rubbish, and are never used.
            #loop r in 0..NARROW
            owed[$r] = t_fma(oriented(kept_if(triangle, columns[$j][$r], $r < triangle.width)), given[$j], owed[$r + 1u]);
            #end
            #end
            #loop j in 0..SWEEP_ROWS
            if next - SWEEP_ROWS + $j < end {
                x_set(place(system.sides, next - SWEEP_ROWS + $j, side), t_mul(given[$j], finishing_factor(pivots[$j], is_backward)));
            }
            #end
        }
        #for j in 0..SWEEP_ROWS
        given[$j] = x_at(place(system.sides, next + $j, side));
        pivots[$j] = diagonal_of(system.a, next + $j);
        #for r in 0..NARROW
        columns[$j][$r] = factors_at(place(triangle.block, next + $j + 1u + $r, next + $j));
        #end
        #end
    }
    for (var row = end; row < min(end + NARROW, triangle.rows); row++) {
        let at = place(system.sides, row, side);
        x_set(at, t_sub(x_at(at), owed[0]));
        #for r in 0..NARROW
        owed[$r] = owed[$r + 1u];
        #end
    }
}

fn run(group: u32, lane: u32) {
    let index = group * WORKGROUP + lane;
    let task = index / params.columns;
    let side = index % params.columns;
    for (var backward = params.backward; backward <= params.backward + params.both && task < params.task_count; backward++) {
        let system = system_of(task, backward != 0u);
        if side < system.columns {
            sweep(system, side, backward != 0u);
        }
    }
}
