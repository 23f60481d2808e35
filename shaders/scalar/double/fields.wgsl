// The fields of a "double": the bits of an IEEE 754 binary64 number as (low word, high word).

#use scalar/wide

const DOUBLE_SIGN = 0x80000000u;
const DOUBLE_INFINITY = vec2u(0u, 0x7ff00000u);
const DOUBLE_NAN = vec2u(0u, 0x7ff80000u);

fn double_abs(a: vec2u) -> vec2u { return vec2u(a.x, a.y & ~DOUBLE_SIGN); }
fn double_neg(a: vec2u) -> vec2u { return vec2u(a.x, a.y ^ DOUBLE_SIGN); }

// Sets the sign of a magnitude to the top bit of `sign_word`.
fn double_signed(magnitude: vec2u, sign_word: u32) -> vec2u {
    return vec2u(magnitude.x, magnitude.y | (sign_word & DOUBLE_SIGN));
}

fn double_is_zero(a: vec2u) -> bool { return wide_is_zero(double_abs(a)); }
fn double_is_finite(a: vec2u) -> bool { return double_abs(a).y < DOUBLE_INFINITY.y; }
fn double_is_nan(a: vec2u) -> bool { return (double_abs(a).y | min(a.x, 1u)) > DOUBLE_INFINITY.y; }

// A finite magnitude is significand * 2^(exponent - 1075).
struct DoubleFields {
    exponent: i32,
    significand: vec2u,
}

// Zero and subnormals have the exponent 1 and no leading bit.
fn double_fields(a: vec2u) -> DoubleFields {
    let high = double_abs(a).y;
    return DoubleFields(i32(max(high >> 20u, 1u)), vec2u(a.x, min(high, (a.y & 0xfffffu) | 0x100000u)));
}

// The significand of a number other than zero has its leading bit at bit 52.
fn double_normal_fields(a: vec2u) -> DoubleFields {
    let fields = double_fields(a);
    let shift = wide_leading_zeros(fields.significand) - 11u;
    return DoubleFields(fields.exponent - i32(shift), wide_shift_left(fields.significand, shift));
}
