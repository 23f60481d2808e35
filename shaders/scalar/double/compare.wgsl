// Comparing doubles. A NaN is unordered, and the two zeros are equal.

#use scalar/double/fields

// A number as an unsigned integer of the same order.
fn double_rank(a: vec2u) -> vec2u {
    let rank = wide_negate_if(double_abs(a), a.y >= DOUBLE_SIGN);
    return vec2u(rank.x, rank.y ^ DOUBLE_SIGN);
}

fn double_less(a: vec2u, b: vec2u) -> bool {
    return wide_less(double_rank(a), double_rank(b)) & !(double_is_nan(a) | double_is_nan(b));
}

fn double_equal(a: vec2u, b: vec2u) -> bool {
    return (all(a == b) & !double_is_nan(a)) | double_is_zero(a | b);
}
