// Between the integer in the slot $T and the bits of an f64, as Rust's `as` converts them.

#use scalar/double/round

// Rounds to nearest, with ties to even.
fn $t_to_double(a: $T) -> vec2u {
    let negative = $t_less(a, $t_zero());
    let magnitude = $t_to_bits($t_select(a, $t_sub($t_zero(), a), negative)).xy;
    return double_round(Unrounded(select(0u, DOUBLE_SIGN, negative), 1150 - 32, vec4u(0u, magnitude, 0u)), 0u);
}

// Rounds toward zero and saturates. A NaN gives 0.
fn $t_from_double(a: vec2u) -> $T {
    let negative = a.y >= DOUBLE_SIGN;
    // The bits of the lowest integer are also its magnitude.
    let limit = $t_to_bits($t_select($t_highest(), $t_lowest(), negative)).xy;
    let fields = double_fields(a);
    let spare_bits = 1023 + 63 - fields.exponent;
    let whole = wide_shift_right(wide_shift_left(fields.significand, 11u), u32(spare_bits));
    let clamped = select(whole, limit, (spare_bits < 0) | wide_less(limit, whole));
    let magnitude = select(clamped, vec2u(), (spare_bits > 63) | double_is_nan(a));
    return $t_from_bits(vec4u(wide_negate_if(magnitude, negative), 0u, 0u));
}
