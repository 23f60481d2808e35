// Takes each row through a panel's steps, and finds which of the chosen rows must be added to it.
//
// A chosen row skips its own step. Unless the form is reduced, it stops there, and an earlier pivot's row takes no
// step. One invocation owns one row. Traffic: the panel once, the mixes once.

#use bits/eliminate/steps
#use bits/block x=panel

#param rows: u32
#param depth: u32
#param reduces: u32
#read panel: vec4u
#read unused: u32
#read chosen: u32
#read steps: vec4u
#read found: u32
#write mixes: vec4u
// The steps that each row takes. It may be empty.
#write multipliers: vec4u

var<workgroup> chosen_rows: array<u32, 128>;

fn run(group: u32, lane: u32) {
    let groups_each = (params.rows + WORKGROUP - 1u) / WORKGROUP;
    let item = group / groups_each;
    let row = group % groups_each * WORKGROUP + lane;
    let count = min(found_at(item), params.depth);
    if lane < count {
        let step = item * params.depth + lane;
        known[lane] = Step(steps_at(2u * step), steps_at(2u * step + 1u));
        known_columns[lane] = lowest_bit(steps_at(2u * step));
        chosen_rows[lane] = chosen_at(step);
    }
    workgroupBarrier();
    if row >= params.rows {
        return;
    }
    let index = item * params.rows + row;
    var own = Step(panel_at(panel_first_pack(item, row)), vec4u());
    var taken = vec4u();
    if !is_zero(own.bits) && (params.reduces != 0u || unused_at(index) != 0u) {
        var has_stopped = false;
        for (var step = 0u; step < count; step++) {
            let is_own = chosen_rows[step] == row;
            has_stopped = is_own | (has_stopped & (params.reduces == 0u));
            let takes = needs(own, step) & !has_stopped;
            own = plus_if(own, known[step], takes);
            if multipliers_len() != 0u && takes {
                taken |= only_bit(step);
            }
        }
    }
    mixes_set(index, own.mix);
    if multipliers_len() != 0u {
        multipliers_set(index, taken);
    }
}
