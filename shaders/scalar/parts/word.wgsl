// The bits and packs of one of WGSL's own 4-byte types.

fn $t_from_bits(bits: vec4u) -> $T { return bitcast<$T>(bits.x); }
fn $t_to_bits(a: $T) -> vec4u { return vec4u(bitcast<u32>(a), 0u, 0u, 0u); }

fn $t_unpack(words: vec4u) -> array<$T, 4> {
    let items = bitcast<vec4<$T>>(words);
    return array<$T, 4>(items.x, items.y, items.z, items.w);
}

fn $t_pack(items: array<$T, 4>) -> vec4u {
    return bitcast<vec4u>(vec4(items[0], items[1], items[2], items[3]));
}
