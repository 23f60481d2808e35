// Finishes a panel of a wide pivoted LU whose own columns are factored: it exchanges and solves for the rows of
// U beside it, and packs both for factor/wide_update.
//
// One workgroup owns one matrix, and one invocation a row of L or a column of U. Traffic: the panel, in and out.

#use banded/factor/pack
#use banded/lib/square

#param top: u32
#read exchanges: u32
#write factors: T

// The row of the panel that each step exchanged with.
var<workgroup> partners: array<u32, PANEL>;
// The panel's first rows of L.
var<workgroup> pivot_block: array<array<T, PANEL>, PANEL>;

// A column of L is stored as it was before the later exchanges, so a row is traced back through them.
fn gather_row(task: u32, a: Square, row: u32) {
    var entries: array<T, PANEL>;
    var at = row;
    var is_empty = true;
    #for back in 0..PANEL
    {
        const k = PANEL - 1u - $back;
        entries[k] = entry_of(lower_triangle(a), params.top + at, params.top + k);
        is_empty = is_empty & t_is_zero(entries[k]);
        at = select(select(at, k, at == partners[k]), partners[k], at == k);
    }
    #end
    if row < PANEL {
        pivot_block[row] = entries;
    } else if !is_empty {
        let slot = claim_slot(task, LEFT, params.top + row);
        #for k in 0..PANEL
        pack_entry(task, LEFT, slot, $k, entries[$k]);
        #end
    }
}

fn solve_column(task: u32, a: Square, column: u32) {
    var solved = array<T, PANEL>();
    // It is claimed at the first entry that is not zero.
    var slot = params.capacity;
    for (var k = max(column - params.top, a.upper) - a.upper; k < PANEL; k++) {
        let own = place(a.block, params.top + k, column);
        let partner = place(a.block, params.top + partners[k], column);
        var value = factors_at(partner);
        factors_set(partner, factors_at(own));
        if slot != params.capacity {
            #loop m in 0..PANEL
            value = t_fma(t_neg(pivot_block[k][$m]), solved[$m], value);
            #end
        } else if !t_is_zero(value) {
            slot = claim_slot(task, RIGHT, column);
        }
        factors_set(own, value);
        #for m in 0..PANEL
        solved[$m] = t_select(solved[$m], value, $m == k);
        #end
    }
    if slot != params.capacity {
        #for k in 0..PANEL
        pack_entry(task, RIGHT, slot, $k, solved[$k]);
        #end
    }
}

fn run(group: u32, lane: u32) {
    let a = square_of(group);
    start_packing(lane);
    if params.top + PANEL < a.rows {
        if lane < PANEL {
            partners[lane] = lane + exchanges_at(a.origin + params.top + lane);
        }
        workgroupBarrier();
        for (var row = lane; row < min(PANEL + a.lower, a.rows - params.top); row += WORKGROUP) {
            gather_row(group, a, row);
        }
        workgroupBarrier();
        let corner = params.top + PANEL;
        for (var column = corner + lane; column < min(corner + a.upper, a.rows); column += WORKGROUP) {
            solve_column(group, a, column);
        }
    }
    finish_packing(group, lane);
}
