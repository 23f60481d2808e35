// Between doubles and the bits of a narrower IEEE 754 format, which has `fraction` bits and an exponent `bias`.

#use scalar/double/fields

// Exact.
fn double_from_narrower(bits: u32, fraction: u32, bias: u32) -> vec2u {
    let sign_bit = (2u * bias + 2u) << fraction;
    let magnitude = bits & (sign_bit - 1u);
    // A subnormal moves up until its leading bit reads as the exponent 1.
    let shift = max(countLeadingZeros(magnitude | 1u) + fraction, 31u) - 31u;
    var wide = wide_shift_left(vec2u(magnitude << shift, 0u), 52u - fraction);
    let is_finite = (magnitude >> fraction) <= 2u * bias;
    wide.y = select(wide.y | DOUBLE_INFINITY.y, wide.y + ((1023u - bias - shift) << 20u), is_finite);
    return double_signed(select(wide, vec2u(), magnitude == 0u), select(0u, DOUBLE_SIGN, bits >= sign_bit));
}

// Rounds to nearest, with ties to even. A NaN becomes quiet and keeps the leading bits of its payload.
fn double_to_narrower(a: vec2u, fraction: u32, bias: u32) -> u32 {
    let infinity = (2u * bias + 1u) << fraction;
    let fields = double_fields(a);
    let exponent = fields.exponent - 1023 + i32(bias);
    // The leading bit is at bit 30, and bit 0 is set if any bit below it was.
    let significand = (fields.significand.y << 10u) | (a.x >> 22u) | min(a.x << 10u, 1u);
    let dropped = 30u - fraction + u32(max(1 - exponent, 0));
    let shift = min(dropped, 31u);
    let rounded = (significand + (1u << (shift - 1u)) - 1u + ((significand >> shift) & 1u)) >> shift;
    // The leading bit, and any carry out of the rounding, add themselves to the exponent.
    let below = u32(clamp(exponent - 1, 0, i32(2u * bias))) << fraction;
    let number = min(below + select(rounded, 0u, dropped > 31u), infinity);
    let nan = infinity | (1u << (fraction - 1u)) | (significand >> (30u - fraction));
    return select(number, nan, double_is_nan(a)) | select(0u, infinity + (1u << fraction), a.y >= DOUBLE_SIGN);
}
