// The values of the light rows of C = A B.
//
// A team merges one row. Traffic: A and C once, B through the cache.

#use sparse/multiply/merge_$cursors

#read a_values: T
#read b_values: T
#read c_offsets: u32
#write c_values: T

var<private> first_entry: u32;
var<private> sum: T;

fn take(a_entry: u32, b_entry: u32) { sum = t_fma(a_values_at(a_entry), b_values_at(b_entry), sum); }

fn partners_sum(distance: u32) -> T {
    var bits = t_to_bits(sum);
    #for word in 0..4
    if 4u * $word < T_BYTES {
        bits[$word] = from_partner(bits[$word], distance);
    }
    #end
    return t_from_bits(bits);
}

fn emit(position: u32, column: u32) {
    #loop step in 0..7
    if (1u << $step) < team_width() {
        sum = t_add(sum, partners_sum(1u << $step));
    }
    #end
    if leads_team() {
        c_values_set(first_entry + position, sum);
    }
    sum = t_zero();
}

fn work_on(row: u32) {
    first_entry = c_offsets_at(row);
    sum = t_zero();
    if !is_too_long(first_entry, c_offsets_at(row + 1u)) {
        merge_row(row);
    }
}
