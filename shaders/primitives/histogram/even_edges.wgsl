// edges[i] = lowest + i * step, computed in f64 and rounded to T, and `highest` for the last.
// Integer operations do the work, so every adapter gives the same edges.

#use scalar/convert_float T=T t=t
#use scalar/u32 T=Index t=index
#use scalar/convert_integer T=Index t=index
#use scalar/double/add
#use scalar/double/multiply

#param lowest: T
#param highest: T
// The bits of an f64.
#param step_low: u32
#param step_high: u32
#write edges: T

fn run(group: u32, lane: u32) {
    let index = group * WORKGROUP + lane;
    if index < edges_len() {
        let offset = double_mul(index_to_double(index), vec2u(params.step_low, params.step_high));
        let edge = t_from_double(double_add(t_to_double(params.lowest), offset));
        if index + 1u < edges_len() {
            edges_set(index, edge);
        } else {
            edges_set(index, params.highest);
        }
    }
}
