// Dividing doubles by long division, 11 bits at a time.
//
// Each digit is estimated with a 16-bit reciprocal. It is never too large and at most 1 too small,
// so the remainder stays under twice the divisor, and the next digit makes up the difference.

#use scalar/double/round

fn double_div(a: vec2u, b: vec2u) -> vec2u {
    let sign_word = a.y ^ b.y;
    let grows = !double_is_finite(a) | double_is_zero(b);
    let vanishes = !double_is_finite(b) | double_is_zero(a);
    if grows | vanishes {
        let invalid = (grows & vanishes) | double_is_nan(a) | double_is_nan(b);
        return double_signed(select(select(vec2u(), DOUBLE_INFINITY, grows), DOUBLE_NAN, invalid), sign_word);
    }
    let dividend = double_normal_fields(a);
    let divisor = double_normal_fields(b);
    let reciprocal = 0x80000000u / ((divisor.significand.y >> 5u) + 1u);
    var quotient = vec2u();
    var rest = dividend.significand;
    #loop step in 0..5
    {
        let digit = vec2u(((rest.y >> 6u) * reciprocal) >> 19u, 0u);
        quotient = wide_add(wide_shift_left(quotient, 11u), digit);
        rest = wide_sub(wide_shift_left(rest, 11u), wide_mul(digit, divisor.significand));
    }
    #end
    quotient = wide_add(quotient, vec2u(u32(!wide_less(rest, divisor.significand)), 0u));
    let inexact = !wide_is_zero(rest) & any(rest != divisor.significand);
    // The quotient has 55 bits after the point, which puts its unit at bit 119.
    let exponent = dividend.exponent - divisor.exponent + 1023 + 8;
    return double_round_any(Unrounded(sign_word, exponent, vec4u(0u, u32(inexact), quotient)));
}
