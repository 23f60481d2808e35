// The values of the light rows of C = A B.
//
// One invocation merges one row. Traffic: A and C once, B through the cache.

#use sparse/multiply/merge_$cursors

#read a_values: T
#read b_values: T
#read c_offsets: u32
#write c_values: T

var<private> first_entry: u32;
var<private> sum: T;

fn take(a_entry: u32, b_entry: u32) { sum = t_fma(a_values_at(a_entry), b_values_at(b_entry), sum); }

fn emit(position: u32, column: u32) {
    c_values_set(first_entry + position, sum);
    sum = t_zero();
}

fn run(group: u32, lane: u32) {
    let row = group * WORKGROUP + lane;
    if row < a_rows() {
        first_entry = c_offsets_at(row);
        sum = t_zero();
        merge_row(row);
    }
}
