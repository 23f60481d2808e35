// Complex arithmetic on top of the functions `$part_...` of the real type.

alias $T = $Complex;

fn $t_zero() -> $T { return $T($part_zero(), $part_zero()); }
fn $t_one() -> $T { return $T($part_one(), $part_zero()); }
fn $t_neg(a: $T) -> $T { return $T($part_neg(a.re), $part_neg(a.im)); }
fn $t_conj(a: $T) -> $T { return $T(a.re, $part_neg(a.im)); }
fn $t_add(a: $T, b: $T) -> $T { return $T($part_add(a.re, b.re), $part_add(a.im, b.im)); }
fn $t_sub(a: $T, b: $T) -> $T { return $T($part_sub(a.re, b.re), $part_sub(a.im, b.im)); }
fn $t_scale(factor: $Part, a: $T) -> $T { return $T($part_mul(factor, a.re), $part_mul(factor, a.im)); }
fn $t_is_zero(a: $T) -> bool { return $part_is_zero(a.re) && $part_is_zero(a.im); }
fn $t_is_finite(a: $T) -> bool { return $part_is_finite(a.re) && $part_is_finite(a.im); }

fn $t_select(otherwise: $T, chosen: $T, condition: bool) -> $T {
    return $T($part_select(otherwise.re, chosen.re, condition), $part_select(otherwise.im, chosen.im, condition));
}

// factor * a + b
fn $t_scale_add(factor: $Part, a: $T, b: $T) -> $T {
    return $T($part_fma(factor, a.re, b.re), $part_fma(factor, a.im, b.im));
}

fn $t_times_i(a: $T) -> $T { return $T($part_neg(a.im), a.re); }
fn $t_mul(a: $T, b: $T) -> $T { return $t_scale_add(a.im, $t_times_i(b), $t_scale(a.re, b)); }
fn $t_fma(a: $T, b: $T, c: $T) -> $T { return $t_scale_add(a.im, $t_times_i(b), $t_scale_add(a.re, b, c)); }

// re(conj(a) * b) + sum
fn $t_real_dot_add(a: $T, b: $T, sum: $Part) -> $Part {
    return $part_fma(a.im, b.im, $part_fma(a.re, b.re, sum));
}

// The divisor is first brought near 1 by a power of two, so that its square stays in range.
fn $t_div(a: $T, b: $T) -> $T {
    let exponent = max($part_biased_exponent(b.re), $part_biased_exponent(b.im)) - $part_BIAS;
    let factor = $part_power_of_two(clamp(-exponent, 1 - $part_BIAS, $part_BIAS));
    let near_one = $t_scale(factor, b);
    let inverse = $t_scale($part_div($part_one(), $t_real_dot_add(near_one, near_one, $part_zero())), $t_conj(near_one));
    return $t_scale(factor, $t_mul(a, inverse));
}
