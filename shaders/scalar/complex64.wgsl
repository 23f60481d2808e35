// Complex f64 in the slot $T.

#use scalar/f64 T=Complex64Part t=complex64_part
#use scalar/parts/complex_$f64 T=$T t=$t Complex=Complex64 Part=Complex64Part part=complex64_part align=16

fn $t_from_bits(bits: vec4u) -> $T {
    return $t_from_parts(complex64_part_from_bits(bits), complex64_part_from_bits(bits.zwxy));
}

fn $t_to_bits(a: $T) -> vec4u {
    return vec4u(complex64_part_to_bits($t_re(a)).xy, complex64_part_to_bits($t_im(a)).xy);
}

fn $t_unpack(words: vec4u) -> array<$T, 1> { return array<$T, 1>($t_from_bits(words)); }
fn $t_pack(items: array<$T, 1>) -> vec4u { return $t_to_bits(items[0]); }
