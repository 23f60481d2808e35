// Writes one element of a view. The index is less than the length.

fn $x_set(index: u32, value: $T) {
    $x_data[params.$x_base + index] = value;
}
