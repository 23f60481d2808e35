// x = (L D)⁻¹ x or U⁻¹ x, for factors whose diagonal tiles are inverted.
//
// One workgroup owns SWEEP_SIDES right-hand sides of one matrix, and a step is one panel. Rows are dealt out to
// the invocations in turn, so only one ever touches a row of x, and no step waits for a store.
// Traffic: one triangle for each workgroup, and x through the cache.

#use banded/sweep/system

// The tile's rows of x as they were given, and then as solved and negated.
var<workgroup> staged: array<array<T, TILE>, 2u * SWEEP_SIDES>;

// `start` plus the dot product of `entries` and a line of `staged`.
fn add_dot(start: T, entries: array<T, TILE>, line: u32) -> T {
    var sums = array<T, 2>();
    #loop k in 0..TILE
    sums[$k % 2u] = t_fma(entries[$k], staged[line][$k], sums[$k % 2u]);
    #end
    #loop k in 0..2
    sums[0] = t_add(sums[0], t_select(sums[1], start, $k == 1u));
    #end
    return sums[0];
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
                    let value = add_dot(staged[side][offset], entries, side);
                    staged[SWEEP_SIDES + side][offset] = t_neg(value);
                    if is_inside {
                        x_set(place(system.sides, row, first_side + side), t_mul(value, scale));
                    }
                }
                workgroupBarrier();
            }
            for (var side = 0u; side < sides && is_inside && offset >= TILE; side++) {
                let at = place(system.sides, row, first_side + side);
                x_set(at, add_dot(x_at(at), entries, SWEEP_SIDES + side));
            }
        }
    }
}
