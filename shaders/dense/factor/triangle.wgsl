// Solves with a panel's triangle: with L after the panel's row exchanges, or with U if `exchanges` is empty.
//
// DENSE_PANEL invocations own a column, one for each row of the panel. Traffic: those rows, in and out.

#use dense/factor/operands

#read exchanges: u32

var<workgroup> solved: array<T, WORKGROUP>;

fn run(group: u32, lane: u32) {
    let member = lane % DENSE_PANEL;
    let column = params.left + (group * WORKGROUP + lane) / DENSE_PANEL;
    let row = params.first + member;
    let is_inside = column <= last_column() && row < params.end;
    let is_upper = exchanges_len() == 0u;
    let steps = params.end - params.first;
    if is_inside && member == 0u && !is_upper {
        for (var step = params.first; step < params.end; step++) {
            exchange(step, exchanges_at(step), column);
        }
    }
    storageBarrier();
    var value = side_at(min(row, params.end - 1u), min(column, last_column()));
    for (var turn = 0u; turn < steps; turn++) {
        let step = select(params.first + turn, params.end - 1u - turn, is_upper);
        let entry = factor_at(min(row, params.end - 1u), step);
        if row == step {
            if is_upper {
                value = t_div(value, entry);
            }
            solved[lane] = value;
        }
        workgroupBarrier();
        if row != step && (row < step) == is_upper {
            value = t_fma(t_neg(entry), solved[lane - member + step - params.first], value);
        }
    }
    if is_inside {
        set_side(row, column, value);
    }
}
