// Complex f32 in the slot $T.

#use scalar/f32 T=Complex32Part t=complex32_part
#use scalar/parts/complex_native T=$T t=$t Complex=Complex32 Part=Complex32Part part=complex32_part align=8
#use scalar/parts/double_word T=$T t=$t

fn $t_from_bits(bits: vec4u) -> $T { return $T(bitcast<f32>(bits.x), bitcast<f32>(bits.y)); }
fn $t_to_bits(a: $T) -> vec4u { return vec4u(bitcast<u32>(a.re), bitcast<u32>(a.im), 0u, 0u); }
