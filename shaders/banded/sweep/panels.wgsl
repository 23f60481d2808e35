// x = (L D)⁻¹ x or U⁻¹ x, for factors whose pivot blocks are inverted.
//
// One workgroup owns SIDES right-hand sides of one matrix, and a step is one panel. Rows are dealt out to the
// invocations in turn, so only one ever touches a row of x, and no step waits for a store. Where each has at most one
// row of a panel, that stays in its registers. Traffic: one triangle for each workgroup, and x through the cache.

#use banded/sweep/system

// The rows of x beside the pivot block: [0] as they were given, and [1] solved and negated.
var<workgroup> staged: array<array<array<T, SIDES>, PANEL>, 2>;

// With few matrices, narrow panels and one right-hand side, a workgroup would mostly wait for memory. So each step then
// loads its row of the next panel early.
const LOADS_AHEAD = SIDES == 1u && WORKGROUP == 128u;

// What an invocation loads for its row of a panel.
struct Loaded {
    // Where the row has none they are zero, or rubbish if they were loaded ahead.
    entries: array<T, PANEL>,
    pivot: T,
    given: array<T, SIDES>,
}

// How far below the top of a panel an invocation's row is.
fn offset_of(panel: u32, start: u32, lane: u32) -> u32 {
    return start + (lane - panel * PANEL) % WORKGROUP;
}

// Only a wide band has more rows in a panel than there are invocations.
fn is_crowded(system: System) -> bool {
    return WORKGROUP > 128u && PANEL + system.a.lower > WORKGROUP;
}

// Whether the row is not in the invocation's registers from the panel before.
fn is_new(system: System, panel: u32, offset: u32) -> bool {
    return is_crowded(system) | (panel == params.first_step) | (offset >= system.a.lower);
}

fn has_entry(system: System, panel: u32, offset: u32, column: u32) -> bool {
    let first = max(max(offset, system.a.lower) - system.a.lower, select(0u, system.a.skew % PANEL, panel == 0u));
    return (column >= first) & (column < offset);
}

fn load(loaded: ptr<function, Loaded>, system: System, first_side: u32, panel: u32, offset: u32) {
    let block = lower_triangle(system.a).block;
    let top = panel * PANEL - system.a.skew % PANEL;
    let row = top + offset;
    if row < system.a.rows && offset < PANEL + system.a.lower {
        let origin = place(block, row, top);
        #for k in 0..PANEL
        if LOADS_AHEAD | has_entry(system, panel, offset, $k) {
            (*loaded).entries[$k] = factors_at(origin + $k * block.across);
        }
        #end
        if is_new(system, panel, offset) {
            #for s in 0..SIDES
            (*loaded).given[$s] = x_at(place(system.sides, row, min(first_side + $s, system.columns - 1u)));
            #end
        }
        if offset < PANEL && params.backward == 0u {
            (*loaded).pivot = diagonal_of(system.a, row);
        }
    }
}

fn run(group: u32, lane: u32) {
    let groups_per_task = (params.columns + SIDES - 1u) / SIDES;
    let system = system_of(group / groups_per_task, params.backward != 0u);
    let first_side = group % groups_per_task * SIDES;
    if first_side >= system.columns {
        return;
    }
    let triangle = lower_triangle(system.a);
    let skew = system.a.skew % PANEL;
    var loaded: Loaded;
    if LOADS_AHEAD {
        load(&loaded, system, first_side, params.first_step, offset_of(params.first_step, 0u, lane));
    }

    var values: array<T, SIDES>;
    for (var panel = params.first_step; panel < params.end_step && panel * PANEL < triangle.rows + skew; panel++) {
        // Rows before the first wrap around, and so count as past the last.
        let top = panel * PANEL - skew;
        for (var start = 0u; start < min(PANEL + triangle.width, triangle.rows - top); start += WORKGROUP) {
            let offset = offset_of(panel, start, lane);
            let row = top + offset;
            let is_inside = row < triangle.rows && offset < PANEL + triangle.width;
            if !LOADS_AHEAD {
                loaded = Loaded();
                load(&loaded, system, first_side, panel, offset);
            }
            var entries: array<T, PANEL>;
            #for k in 0..PANEL
            entries[$k] = oriented(kept_if(triangle, loaded.entries[$k], !LOADS_AHEAD | has_entry(system, panel, offset, $k)));
            #end
            #for s in 0..SIDES
            values[$s] = t_select(values[$s], t_select(t_zero(), loaded.given[$s], is_inside), is_new(system, panel, offset));
            #end
            let pivot = loaded.pivot;
            if LOADS_AHEAD {
                load(&loaded, system, first_side, panel + 1u, offset_of(panel + 1u, 0u, lane));
            }
            if start == 0u {
                if offset < PANEL {
                    staged[0][offset] = values;
                }
                workgroupBarrier();
            }

            // The pivot block's own rows go first, and then those below it.
            for (var turn = u32(start != 0u); turn < 2u; turn++) {
                if turn == u32(offset >= PANEL) && is_inside {
                    var sums = array<T, SIDES>();
                    #loop k in 0..PANEL
                    #loop s in 0..SIDES
                    sums[$s] = t_fma(entries[$k], staged[turn][$k][$s], sums[$s]);
                    #end
                    #end
                    #loop s in 0..SIDES
                    values[$s] = t_add(values[$s], sums[$s]);
                    #end
                }
                if turn == 0u {
                    if offset < PANEL {
                        #for s in 0..SIDES
                        staged[1][offset][$s] = t_neg(values[$s]);
                        #end
                    }
                    workgroupBarrier();
                }
            }
            if is_inside && (offset < PANEL || is_crowded(system) || panel + 1u == params.end_step) {
                let scale = finishing_factor(pivot, params.backward != 0u || offset >= PANEL);
                #loop s in 0..SIDES
                if first_side + $s < system.columns {
                    x_set(place(system.sides, row, first_side + $s), t_mul(values[$s], scale));
                }
                #end
            }
        }
    }
}
