// Replaces each element by its reciprocal, and finds the first that is 0. One invocation owns an element.

#use sparse/index/fault

#write values: T

fn run(group: u32, lane: u32) {
    let index = group * WORKGROUP + lane;
    if index >= values_len() {
        return;
    }
    if t_is_zero(values_at(index)) {
        report_fault(index);
    } else {
        values_set(index, t_div(t_one(), values_at(index)));
    }
}
