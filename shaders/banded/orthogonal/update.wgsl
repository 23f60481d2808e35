// Applies a panel's reflections to the columns after it, and to the spike. The spike holds only the `lower` rows from the
// panel's top, so it moves up as the panels move down.
//
// One invocation owns one column, and matrices lie by rows. Traffic: those columns, twice in and once out.

#use banded/orthogonal/node

#param groups_per_task: u32
#read products: T

// PANEL rows of the vectors v, or the panel's products.
var<workgroup> reflectors: array<array<T, PANEL>, PANEL>;
// The same rows of each invocation's column.
var<workgroup> staged: array<array<T, WORKGROUP>, PANEL>;

// Rows count from the panel's top.
struct Column {
    top: u32,
    down: u32,
    // The rows that are stored.
    first: u32,
    end: u32,
    // How far up it moves.
    rise: u32,
}

fn column_of(task: u32, a: Square, index: u32, count: u32) -> Column {
    let height = min(count + a.lower, a.rows - params.top);
    let spike = task_part(task, 2u);
    if index >= a.upper {
        let end = select(0u, min(a.lower, height), index - a.upper < spike.w);
        return Column(place(block_of(spike), 0u, index - a.upper), spike.y, 0u, end, count);
    }
    let column = params.top + PANEL + index;
    let first = max(PANEL + index, a.upper) - a.upper;
    return Column(place(a.block, params.top, column), a.block.down, first, select(0u, height, column < a.rows), 0u);
}

fn stage(a: Square, column: Column, start: u32, count: u32, lane: u32) {
    workgroupBarrier();
    #for i in 0..PANEL
    {
        let row = start + $i;
        staged[$i][lane] = t_select(t_zero(), factors_at(column.top + row * column.down), (row >= column.first) & (row < column.end));
    }
    #end
    for (var entry = lane; entry < PANEL * PANEL; entry += WORKGROUP) {
        let row = start + entry / PANEL;
        let k = entry % PANEL;
        let v = t_select(held_entry(a, params.top + row, params.top + k), t_one(), row == k);
        reflectors[entry / PANEL][k] = t_select(t_zero(), v, (k < count) & (k <= row));
    }
    workgroupBarrier();
}

fn run(group: u32, lane: u32) {
    let task = group / params.groups_per_task;
    let a = square_of(task);
    let count = reflections_in(task, a);
    if count == 0u {
        return;
    }
    let column = column_of(task, a, group % params.groups_per_task * WORKGROUP + lane, count);
    let height = min(count + a.lower, a.rows - params.top);

    // The column's product with each v, and then how much of each v it loses.
    var amounts = array<T, PANEL>();
    for (var start = 0u; start < height; start += PANEL) {
        stage(a, column, start, count, lane);
        for (var i = 0u; i < PANEL; i++) {
            #loop k in 0..PANEL
            amounts[$k] = t_fma(t_conj(reflectors[i][$k]), staged[i][lane], amounts[$k]);
            #end
        }
    }
    workgroupBarrier();
    for (var entry = lane; entry < PANEL * PANEL; entry += WORKGROUP) {
        let p = entry / PANEL;
        reflectors[p][entry % PANEL] = t_select(t_zero(), products_at(product_at(task, p, entry % PANEL)), p < count);
    }
    #for k in 0..PANEL
    staged[$k][lane] = amounts[$k];
    #end
    workgroupBarrier();
    for (var p = 0u; p < PANEL; p++) {
        var amount = staged[p][lane];
        for (var earlier = 0u; earlier < p; earlier++) {
            amount = t_fma(t_neg(reflectors[p][earlier]), staged[earlier][lane], amount);
        }
        staged[p][lane] = t_scale(t_re(reflectors[p][p]), amount);
    }
    #for k in 0..PANEL
    amounts[$k] = staged[$k][lane];
    #end

    for (var start = 0u; start < height; start += PANEL) {
        stage(a, column, start, count, lane);
        for (var row = start; row < min(start + PANEL, height); row++) {
            var lost = t_zero();
            #loop k in 0..PANEL
            lost = t_fma(reflectors[row - start][$k], amounts[$k], lost);
            #end
            if row >= max(column.first, column.rise) && column.end != 0u {
                factors_set(column.top + (row - column.rise) * column.down, t_sub(staged[row - start][lane], lost));
            }
        }
    }
}
