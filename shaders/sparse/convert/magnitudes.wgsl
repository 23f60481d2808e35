// Finds the first real number that is not finite or, on request, that is finite and too large. One invocation checks one.

#use sparse/index/fault

#param wants_large: u32
#param largest: T
#read numbers: T

fn run(group: u32, lane: u32) {
    let index = group * WORKGROUP + lane;
    if index >= numbers_len() {
        return;
    }
    let number = numbers_at(index);
    let is_large = t_is_finite(number) && t_less(params.largest, t_abs(number));
    if select(!t_is_finite(number), is_large, params.wants_large != 0u) {
        report_fault(index);
    }
}
