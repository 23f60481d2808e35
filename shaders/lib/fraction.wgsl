// Fixed-point bits as the f32 or f64 in the slot $T. Integer operations do the work, so all adapters agree.

#use scalar/wide

// bits / 2^64, rounded toward zero.
fn $t_fraction(bits: vec2u) -> $T {
    let zeros = wide_leading_zeros(bits);
    let significand = wide_shift_right(wide_shift_left(bits, zeros), 63u - $t_FRACTION);
    // The significand's leading bit adds one to the exponent.
    let exponent = wide_shift_left(vec2u(u32($t_BIAS) - 2u - zeros, 0u), $t_FRACTION);
    return $t_from_bits(vec4u(select(wide_add(exponent, significand), vec2u(), zeros == 64u), 0u, 0u));
}
