// x = (L D)⁻¹ x or U⁻¹ x, for factors whose diagonal tiles are inverted.
//
// One workgroup owns SWEEP_SIDES right-hand sides of one matrix, and a step is one panel. Rows are dealt out to
// the invocations in turn, so only one ever touches a row of x, and no step waits for a store.
// Traffic: one triangle for each workgroup, and x through the cache.

#use banded/sweep/system

// The tile's rows of x as they were given, and then as solved.
var<workgroup> staged: array<array<T, TILE>, 2u * SWEEP_SIDES>;

fn dot_with_staged(entries: array<T, TILE>, line: u32) -> T {
    var sums = array<T, 2>();
    #loop k in 0..TILE
    sums[$k % 2u] = t_fma(entries[$k], staged[line][$k], sums[$k % 2u]);
    #end
    return t_add(sums[0], sums[1]);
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
            let offset = start + (lane - panel * TILE) % WORKGROUP;
            let row = top + offset;
            let is_inside = row < triangle.rows && offset < TILE + triangle.width;
            var entries = array<T, TILE>();
            if is_inside {
                #for k in 0..TILE
                entries[$k] = oriented(entry_of(triangle, row, top + $k));
                #end
            }
            if start == 0u {
                let pivot = diagonal_of(system.a, select(0u, row, is_inside && offset < TILE));
                for (var side = 0u; side < sides && offset < TILE; side++) {
                    staged[side][offset] = t_select(t_zero(), x_at(place(system.sides, row, first_side + side)), is_inside);
                }
                let scale = finishing_factor(pivot);
                workgroupBarrier();
                for (var side = 0u; side < sides && offset < TILE; side++) {
                    let value = t_add(staged[side][offset], dot_with_staged(entries, side));
                    staged[SWEEP_SIDES + side][offset] = value;
                    if is_inside {
                        x_set(place(system.sides, row, first_side + side), t_mul(value, scale));
                    }
                }
                workgroupBarrier();
            }
            for (var side = 0u; side < sides && is_inside && offset >= TILE; side++) {
                let at = place(system.sides, row, first_side + side);
                x_set(at, t_sub(x_at(at), dot_with_staged(entries, SWEEP_SIDES + side)));
            }
        }
    }
}
