// One panel of A = L D U for wide bands. One workgroup owns one matrix. Traffic: the panel, in and out.

#use banded/factor/panel

#param top: u32

fn run(group: u32, lane: u32) {
    let a = square_of(group);
    if params.top < a.rows {
        factor_panel(group, a, params.top, lane);
    }
}
