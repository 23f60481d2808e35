// One panel of the QR factorisation of a band, whose last columns are left as they come out.
//
// Column j's reflection is I - scale v vᴴ, where v is 1 on the diagonal and is stored below it. A task's third vector is
// its spike, which has as many columns as are left.

#use banded/lib/square

#param top: u32
#write factors: T

// The columns of this panel that have reflections.
fn reflections_in(task: u32, a: Square) -> u32 {
    return min(PANEL, max(a.rows - task_part(task, 2u).w, params.top) - params.top);
}

// Each task has PANEL x PANEL elements of scratch. Row p holds the products of reflection p's v with the earlier ones,
// and then its scale.
fn product_at(task: u32, p: u32, earlier: u32) -> u32 {
    return (task * PANEL + p) * PANEL + earlier;
}

fn is_held(a: Square, row: u32, column: u32) -> bool {
    return (max(row, column) < a.rows) & (row + a.upper - column <= a.lower + a.upper);
}

fn held_entry(a: Square, row: u32, column: u32) -> T {
    return t_select(t_zero(), factors_at(place(a.block, row, column)), is_held(a, row, column));
}
