// The arithmetic of f64 in hardware. Only the four operations, `fma` and `sqrt` give valid SPIR-V.

#enable wgpu_f64

alias $T = f64;
#use scalar/parts/operators T=$T t=$t
#use scalar/parts/float_operators T=$T t=$t

fn $t_from_bits(bits: vec4u) -> $T { return bitcast<f64>(u64(bits.x) | (u64(bits.y) << 32u)); }

fn $t_to_bits(a: $T) -> vec4u {
    let bits = bitcast<u64>(a);
    return vec4u(u32(bits), u32(bits >> 32u), 0u, 0u);
}
