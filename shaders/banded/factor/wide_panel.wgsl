// One panel of A = L D U for wide bands, which is also packed for factor/wide_update.
// One workgroup owns one matrix. Traffic: the panel is read once and written twice.

#use banded/factor/pack
#use banded/factor/panel

#param top: u32

// A line of a Hermitian matrix stands for its mirror image too.
fn start_line(task: u32, a: Square, is_upper: bool, line: u32) -> vec2u {
    var slots = vec2u();
    if !is_upper || is_hermitian(a) {
        slots.x = claim_slot(task, LEFT, line);
    }
    if is_upper || is_hermitian(a) {
        slots.y = claim_slot(task, RIGHT, line);
    }
    return slots;
}

fn note_entry(task: u32, a: Square, is_upper: bool, slots: vec2u, k: u32, with_pivot: T, value: T) {
    if !is_upper || is_hermitian(a) {
        pack_entry(task, LEFT, slots.x, k, t_select(with_pivot, t_conj(with_pivot), is_upper));
    }
    if is_upper || is_hermitian(a) {
        pack_entry(task, RIGHT, slots.y, k, t_select(t_conj(value), value, is_upper));
    }
}

fn run(group: u32, lane: u32) {
    let a = square_of(group);
    start_packing(lane);
    if params.top < a.rows {
        factor_panel(group, a, params.top, lane);
    }
    finish_packing(group, lane);
}
