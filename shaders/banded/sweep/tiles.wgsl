// x = (L D)⁻¹ x or U⁻¹ x, for factors whose diagonal tiles are inverted.
//
// One workgroup owns SIDES right-hand sides of one matrix, and a step is one panel. Rows are dealt out to the
// invocations in turn, so only one ever touches a row of x, and no step waits for a store. Where each has at most one
// row of a panel, that stays in its registers. Traffic: one triangle for each workgroup, and x through the cache.

#use banded/sweep/system

// The tile's rows of x as they were given, and then as solved and negated.
var<workgroup> staged: array<array<array<T, SIDES>, TILE>, 2>;

fn run(group: u32, lane: u32) {
    let groups_per_task = (params.columns + SIDES - 1u) / SIDES;
    let system = system_of(group / groups_per_task, params.backward != 0u);
    let first_side = group % groups_per_task * SIDES;
    if first_side >= system.columns {
        return;
    }
    let last_side = system.columns - 1u;
    let triangle = lower_triangle(system.a);
    let skew = system.a.skew % TILE;
    let is_crowded = TILE + triangle.width > WORKGROUP;

    var values: array<T, SIDES>;
    for (var panel = params.first_step; panel < params.end_step && panel * TILE < triangle.rows + skew; panel++) {
        // Rows before the first wrap around, and so count as past the last.
        let top = panel * TILE - skew;
        for (var start = 0u; start < min(TILE + triangle.width, triangle.rows - top); start += WORKGROUP) {
            let offset = start + (lane - panel * TILE) % WORKGROUP;
            let row = top + offset;
            let is_inside = row < triangle.rows && offset < TILE + triangle.width;
            var entries = array<T, TILE>();
            var pivot = t_one();
            if is_inside {
                // The panel's columns in which the row has an entry.
                let first = max(max(offset, triangle.width) - triangle.width, select(0u, skew, panel == 0u));
                let count = offset - first;
                let origin = place(triangle.block, row, top);
                #for k in 0..TILE
                if $k - first < count {
                    entries[$k] = factors_at(origin + $k * triangle.block.across);
                }
                #end
                if is_crowded || panel == params.first_step || offset >= triangle.width {
                    #for s in 0..SIDES
                    values[$s] = x_at(place(system.sides, row, min(first_side + $s, last_side)));
                    #end
                }
                if offset < TILE && params.backward == 0u {
                    pivot = diagonal_of(system.a, row);
                }
            }
            if start == 0u {
                if offset < TILE {
                    #for s in 0..SIDES
                    staged[0][offset][$s] = t_select(t_zero(), values[$s], is_inside);
                    #end
                }
                workgroupBarrier();
            }
            // The tile's own rows go first, and then those below it.
            let phase = u32(offset >= TILE);
            for (var turn = u32(start != 0u); turn < 2u; turn++) {
                if turn == phase && is_inside {
                    #loop k in 0..TILE
                    {
                        let entry = oriented(kept_if(triangle, entries[$k], true));
                        #loop s in 0..SIDES
                        values[$s] = t_fma(entry, staged[turn][$k][$s], values[$s]);
                        #end
                    }
                    #end
                }
                if turn == 0u {
                    if offset < TILE {
                        #for s in 0..SIDES
                        staged[1][offset][$s] = t_select(t_zero(), t_neg(values[$s]), is_inside);
                        #end
                    }
                    workgroupBarrier();
                }
            }
            if is_inside && (offset < TILE || is_crowded || panel + 1u == params.end_step) {
                let scale = finishing_factor(pivot, params.backward != 0u || offset >= TILE);
                #loop s in 0..SIDES
                if first_side + $s <= last_side {
                    x_set(place(system.sides, row, first_side + $s), t_mul(values[$s], scale));
                }
                #end
            }
        }
    }
}
