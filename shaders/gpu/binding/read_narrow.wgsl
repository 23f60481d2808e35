// A view of 8- or 16-bit elements, which share words.

#use gpu/binding/words_$mode x=$x binding=$binding

fn $x_len() -> u32 {
    return params.$x_len;
}

// Past the end of the view it gives rubbish.
fn $x_at(index: u32) -> $T {
    let byte = (params.$x_base + index) * $BYTES;
    return $t_from_bits(vec4u($x_word(byte / 4u) >> (8u * (byte % 4u))));
}
