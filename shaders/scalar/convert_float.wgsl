// Between the f16, f32 or f64 in the slot $T and the bits of an f64. Integer operations do the work,
// so every adapter rounds alike and keeps subnormals.

#use scalar/double/narrower

fn $t_to_double(a: $T) -> vec2u {
    if $t_FRACTION == 52u {
        return $t_to_bits(a).xy;
    }
    return double_from_narrower($t_to_bits(a).x, $t_FRACTION, $t_BIAS);
}

fn $t_from_double(a: vec2u) -> $T {
    if $t_FRACTION == 52u {
        return $t_from_bits(vec4u(a, 0u, 0u));
    }
    return $t_from_bits(vec4u(double_to_narrower(a, $t_FRACTION, $t_BIAS), 0u, 0u, 0u));
}
