// What every real float builds on its arithmetic.
//
// WGSL's arithmetic doesn't promise infinities or NaNs, so they are made and found by their bits.
// `$top` is the word with the exponent, above `$fraction` bits. `$low` masks the word below, if any.

const $t_BIAS = $bias;
const $t_FRACTION = $fraction + countOneBits($low);

// The exponent as stored: 0 for zero and subnormals, 2 * bias + 1 for infinities and NaNs.
fn $t_biased_exponent(a: $T) -> i32 {
    return i32(($t_to_bits(a).$top & 0x7fffffffu) >> $fraction);
}

fn $t_power_of_two(exponent: i32) -> $T {
    var bits = vec4u();
    bits.$top = u32(exponent + $bias) << $fraction;
    return $t_from_bits(bits);
}

fn $t_is_finite(a: $T) -> bool { return $t_biased_exponent(a) <= 2 * $bias; }

fn $t_is_zero(a: $T) -> bool { return $t_equal(a, $t_zero()) && $t_is_finite(a); }

fn $t_is_nan(a: $T) -> bool {
    let bits = $t_to_bits(a);
    return ((bits.$top & 0x7fffffffu) | u32((bits.x & $low) != 0u)) > (u32(2 * $bias + 1) << $fraction);
}

fn $t_highest() -> $T { return $t_power_of_two($bias + 1); }

fn $t_lowest() -> $T {
    var bits = $t_to_bits($t_highest());
    bits.$top |= 0x80000000u;
    return $t_from_bits(bits);
}

// Equality as a sort sees it: the zeros are the same, and so are all NaNs.
fn $t_same(a: $T, b: $T) -> bool {
    let x = $t_to_bits(a);
    let y = $t_to_bits(b);
    let both_zero = ((x.$top | y.$top) & 0x7fffffffu) == 0u && ((x.x | y.x) & $low) == 0u;
    return all(x == y) || both_zero || ($t_is_nan(a) && $t_is_nan(b));
}

// A NaN wins, and a tie gives the first argument.
fn $t_min(a: $T, b: $T) -> $T { return $t_select(a, b, !$t_is_nan(a) && ($t_is_nan(b) || $t_less(b, a))); }
fn $t_max(a: $T, b: $T) -> $T { return $t_select(a, b, !$t_is_nan(a) && ($t_is_nan(b) || $t_less(a, b))); }

// These mirror scalar/parts/complex, so that one kernel serves both.
fn $t_re(a: $T) -> $T { return a; }
fn $t_im(a: $T) -> $T { return $t_zero(); }
fn $t_from_parts(re: $T, im: $T) -> $T { return re; }
fn $t_conj(a: $T) -> $T { return a; }
fn $t_scale(factor: $T, a: $T) -> $T { return $t_mul(factor, a); }
fn $t_scale_add(factor: $T, a: $T, b: $T) -> $T { return $t_fma(factor, a, b); }
fn $t_real_dot_add(a: $T, b: $T, sum: $T) -> $T { return $t_fma(a, b, sum); }
