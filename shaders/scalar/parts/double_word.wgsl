// The packs of an 8-byte type.

fn $t_unpack(words: vec4u) -> array<$T, 2> {
    return array<$T, 2>($t_from_bits(words), $t_from_bits(words.zwxy));
}

fn $t_pack(items: array<$T, 2>) -> vec4u {
    return vec4u($t_to_bits(items[0]).xy, $t_to_bits(items[1]).xy);
}
