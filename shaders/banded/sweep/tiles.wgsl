// x = (L D)⁻¹ x or U⁻¹ x, for factors whose diagonal tiles are inverted.
//
// One workgroup owns SWEEP_SIDES right-hand sides of one matrix, and a step is one panel. Each invocation
// holds a row of the panel in registers. Traffic: one triangle for each workgroup, and x through the cache.

#use banded/sweep/system

// The tile's rows of x as they were given, and then as solved.
var<workgroup> staged: array<T, 2u * SWEEP_SIDES * TILE>;

fn dot_with_staged(entries: array<T, TILE>, start: u32) -> T {
    var sum = t_zero();
    #for k in 0..TILE
    sum = t_fma(entries[$k], staged[start + $k], sum);
    #end
    return sum;
}

fn run(group: u32, lane: u32) {
    let groups_per_task = (params.columns + SWEEP_SIDES - 1u) / SWEEP_SIDES;
    let system = system_of(group / groups_per_task);
    let first_side = group % groups_per_task * SWEEP_SIDES;
    if first_side >= system.columns {
        return;
    }
    let sides = min(SWEEP_SIDES, system.columns - first_side);
    let triangle = lower_triangle(system.a);
    let skew = system.a.skew % TILE;

    for (var panel = params.first_step; panel < params.end_step && panel * TILE < triangle.rows + skew; panel++) {
        // Rows before the first wrap around, and so count as past the last.
        let top = panel * TILE - skew;
        for (var start = 0u; start < min(TILE + triangle.width, triangle.rows - top); start += WORKGROUP) {
            let row = top + start + lane;
            let is_inside = row < triangle.rows && start + lane < TILE + triangle.width;
            var entries = array<T, TILE>();
            if is_inside {
                #for k in 0..TILE
                entries[$k] = oriented(entry_of(triangle, row, top + $k));
                #end
            }
            if start == 0u {
                let pivot = diagonal_of(system.a, top + lane % TILE);
                for (var e = lane; e < sides * TILE; e += WORKGROUP) {
                    let given = x_at(place(system.sides, top + e % TILE, first_side + e / TILE));
                    staged[e] = t_select(t_zero(), given, top + e % TILE < triangle.rows);
                }
                workgroupBarrier();
                for (var side = 0u; side < sides && lane < TILE; side++) {
                    let value = t_add(staged[side * TILE + lane], dot_with_staged(entries, side * TILE));
                    staged[(SWEEP_SIDES + side) * TILE + lane] = value;
                    if is_inside {
                        x_set(place(system.sides, row, first_side + side), finished(value, pivot));
                    }
                }
                workgroupBarrier();
            }
            for (var side = 0u; side < sides && is_inside && start + lane >= TILE; side++) {
                let at = place(system.sides, row, first_side + side);
                x_set(at, t_sub(x_at(at), dot_with_staged(entries, (SWEEP_SIDES + side) * TILE)));
            }
        }
        storageBarrier();
    }
}
