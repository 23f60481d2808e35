// The arithmetic of `$native`, which is i64 or u64, in hardware.

alias $T = $native;
#use scalar/parts/integer_operators T=$T t=$t bits=64u signed=$signed

fn $t_from_bits(bits: vec4u) -> $T { return $T(u64(bits.x) | (u64(bits.y) << 32u)); }
fn $t_to_bits(a: $T) -> vec4u { return vec4u(u32(u64(a)), u32(u64(a) >> 32u), 0u, 0u); }
