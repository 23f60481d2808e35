// Adding doubles. Every finite operand takes the same path, whatever its sign and size.

#use scalar/double/round

// A finite double, with the leading bit of a normal one at bit 119.
fn unrounded_from_double(a: vec2u) -> Unrounded {
    let fields = double_fields(a);
    return Unrounded(a.y, fields.exponent + 8, vec4u(0u, 0u, a.x << 3u, (fields.significand.y << 3u) + (a.x >> 29u)));
}

// The carry out of the words a + b + carry_in, given their wrapped sum.
fn carry_out(a: u32, b: u32, sum: u32) -> u32 { return ((a & b) | ((a | b) & ~sum)) >> 31u; }

fn add_four_words(a: vec4u, b: vec4u) -> vec4u {
    let x = a.x + b.x;
    let y = a.y + b.y + u32(x < a.x);
    let z = a.z + b.z + carry_out(a.y, b.y, y);
    return vec4u(x, y, z, a.w + b.w + carry_out(a.z, b.z, z));
}

// Rounds a + b, where `b` is a double and `a` is a double or the exact product of two.
//
// Only the top two words of the term with the lower exponent are kept. That drops bits only of a product,
// which is then under an eighth of `b` and cannot cancel it, or else lies beside a `b` that is subnormal.
fn double_round_sum(a: Unrounded, b: Unrounded) -> vec2u {
    let a_leads = a.exponent >= b.exponent;
    let trailing = select(unrounded_top(a.bits), b.bits.zw, a_leads);
    let signed_trailing = wide_negate_if(trailing, (a.sign_word ^ b.sign_word) >= DOUBLE_SIGN);
    let aligned = unrounded_shift_right(signed_trailing, u32(abs(a.exponent - b.exponent)));
    let bits = add_four_words(select(b.bits, a.bits, a_leads), aligned);
    let sum = Unrounded(select(b.sign_word, a.sign_word, a_leads), max(a.exponent, b.exponent), bits);
    return double_round(sum, a.sign_word & b.sign_word);
}

// a + b, where at least one is an infinity or a NaN.
fn double_add_non_finite(a: vec2u, b: vec2u) -> vec2u {
    let clash = !(double_is_finite(a) | double_is_finite(b)) & any(a != b);
    return select(select(a, b, double_is_finite(a)), DOUBLE_NAN, clash);
}

fn double_add(a: vec2u, b: vec2u) -> vec2u {
    if !(double_is_finite(a) & double_is_finite(b)) {
        return double_add_non_finite(a, b);
    }
    return double_round_sum(unrounded_from_double(a), unrounded_from_double(b));
}
