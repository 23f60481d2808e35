// Applies a panel of a wide pivoted LU to the columns after it. One workgroup owns one column.
// Traffic: the window, in and out, and the panel through the cache.

#use banded/lib/square
#use banded/lib/steps
#use banded/pivoted/together
#use banded/pivoted/forward x=factors

#param groups_per_task: u32
#read exchanges: u32
#write factors: T

fn run(group: u32, lane: u32) {
    let task = group / params.groups_per_task;
    let a = square_of(task);
    let column = params.end_step + group % params.groups_per_task;
    if column >= a.rows {
        return;
    }
    let origin = task_part(task, 2u).x;
    let vector = Block(place(a.block, 0u, column), a.block.down, 0u);
    for (var j = max(params.first_step, max(column, a.upper) - a.upper); j < params.end_step; j++) {
        apply_column(a, j, exchanges_at(origin + j), vector, lane);
    }
}
