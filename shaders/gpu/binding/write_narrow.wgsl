// Writes one 8- or 16-bit element. It flips only its own bits, so others may write the rest of the word meanwhile.

fn $x_set(index: u32, value: $T) {
    let byte = (params.$x_base + index) * $BYTES;
    let change = $t_to_bits($x_at(index)).x ^ $t_to_bits(value).x;
    atomicXor(&$x_data[byte / 4u], change << (8u * (byte % 4u)));
}
