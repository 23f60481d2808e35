// Flags a matrix in which an entry differs from its mirror image, in the units of the factors. One invocation owns an entry.

#use solve/direct/powers
#use sparse/pattern m=a

#param conjugates: u32
// The key of the largest scaled difference that counts as rounding.
#param tolerance: u32
#read values: T
// For each row, and then for each column.
#read exponents: i32
#atomic is_asymmetric: u32

fn run(group: u32, lane: u32) {
    let entry = group * WORKGROUP + lane;
    if entry >= values_len() {
        return;
    }
    let row = a_row_of(entry);
    let column = a_columns_at(entry);
    let across = a_find(column, row);
    let image = t_select(t_zero(), values_at(min(across, values_len() - 1u)), across != NOWHERE);
    let gap = t_sub(values_at(entry), t_select(image, t_conj(image), params.conjugates != 0u));
    let exponent = exponents_at(row) + exponents_at(exponents_len() / 2u + column);
    if key_of(size_of(times_two_to(gap, exponent))) > params.tolerance {
        atomicStore(&is_asymmetric_data[is_asymmetric_index(0u)], 1u);
    }
}
