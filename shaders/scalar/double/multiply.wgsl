// Multiplying doubles, alone or fused with an addition.

#use scalar/double/add

// A significand in base 2^14, lowest digit first. Four products of digits and a carry fit in a word.
fn significand_digits(a: vec2u) -> vec4u {
    return vec4u(vec3u(a.x, a.x >> 14u, (a.x >> 28u) + (a.y << 4u)) & vec3u(0x3fffu), a.y >> 10u);
}

// The exact product of two finite doubles. That of two normal ones has its leading bit at bit 116 or 117.
//
// A subnormal factor is not normalised. The product then either keeps 53 bits above bit 12, or underflows.
fn unrounded_product(a: vec2u, b: vec2u) -> Unrounded {
    let first = double_fields(a);
    let second = double_fields(b);
    let x = significand_digits(first.significand);
    let y = significand_digits(second.significand);

    let column2 = x[0] * y[2] + x[1] * y[1] + x[2] * y[0];
    let column3 = x[0] * y[3] + x[1] * y[2] + x[2] * y[1] + x[3] * y[0];
    let column4 = x[1] * y[3] + x[2] * y[2] + x[3] * y[1];
    let column5 = x[2] * y[3] + x[3] * y[2];
    // Columns with the carries from all those below.
    let carried1 = x[0] * y[1] + x[1] * y[0] + ((x[0] * y[0]) >> 14u);
    let carried3 = column3 + ((column2 + (carried1 >> 14u)) >> 14u);
    let carried5 = column5 + ((column4 + (carried3 >> 14u)) >> 14u);
    // The words of product * 2^12. Whatever wraps out of one is counted in the next by its carried column.
    let bits = vec4u(
        (a.x * b.x) << 12u,
        (carried1 >> 6u) + (column2 << 8u) + (column3 << 22u),
        (carried3 >> 10u) + (column4 << 4u) + (column5 << 18u),
        (carried5 >> 14u) + x[3] * y[3],
    );
    // A zero must not lead a sum, however large its other factor is.
    let exponent = select(first.exponent + second.exponent - 1012, -1010, wide_is_zero(bits.zw));
    return Unrounded(a.y ^ b.y, exponent, bits);
}

// a * b, where at least one is an infinity or a NaN.
fn double_mul_non_finite(a: vec2u, b: vec2u) -> vec2u {
    let invalid = double_is_nan(a) | double_is_nan(b) | double_is_zero(a) | double_is_zero(b);
    return double_signed(select(DOUBLE_INFINITY, DOUBLE_NAN, invalid), a.y ^ b.y);
}

fn double_mul(a: vec2u, b: vec2u) -> vec2u {
    if !(double_is_finite(a) & double_is_finite(b)) {
        return double_mul_non_finite(a, b);
    }
    return double_round_any(unrounded_product(a, b));
}

fn double_fma(a: vec2u, b: vec2u, c: vec2u) -> vec2u {
    let finite_factors = double_is_finite(a) & double_is_finite(b);
    if !(finite_factors & double_is_finite(c)) {
        return double_add_non_finite(select(double_mul_non_finite(a, b), vec2u(), finite_factors), c);
    }
    return double_round_sum(unrounded_product(a, b), unrounded_from_double(c));
}
