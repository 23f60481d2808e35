// An 8-byte number in software. One vec2u gives it the alignment and the single access of the real thing.

#use scalar/parts/bits_type Name=$Name Bits=vec2u

alias $T = $Name;

fn $t_from_bits(bits: vec4u) -> $T { return $T(bits.xy); }
fn $t_to_bits(a: $T) -> vec4u { return vec4u(a.bits, 0u, 0u); }
fn $t_zero() -> $T { return $T(vec2u()); }

fn $t_select(otherwise: $T, chosen: $T, condition: bool) -> $T {
    return $T(select(otherwise.bits, chosen.bits, condition));
}
