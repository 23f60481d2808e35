// Complex arithmetic on top of the functions `$part_...` of the real type.

#use scalar/parts/complex_$arithmetic T=$T t=$t Part=$Part part=$part

fn $t_zero() -> $T { return $t_from_parts($part_zero(), $part_zero()); }
fn $t_one() -> $T { return $t_from_parts($part_one(), $part_zero()); }
fn $t_neg(a: $T) -> $T { return $t_from_parts($part_neg($t_re(a)), $part_neg($t_im(a))); }
fn $t_conj(a: $T) -> $T { return $t_from_parts($t_re(a), $part_neg($t_im(a))); }

fn $t_is_zero(a: $T) -> bool { return $part_is_zero($t_re(a)) && $part_is_zero($t_im(a)); }
fn $t_is_finite(a: $T) -> bool { return $part_is_finite($t_re(a)) && $part_is_finite($t_im(a)); }

fn $t_select(otherwise: $T, chosen: $T, condition: bool) -> $T {
    return $T(select(otherwise.re, chosen.re, condition), select(otherwise.im, chosen.im, condition));
}

// The power of two that brings a divisor near 1, so that its square stays in range.
fn $t_normaliser(b: $T) -> $Part {
    let exponent = max($part_biased_exponent($t_re(b)), $part_biased_exponent($t_im(b))) - $part_BIAS;
    return $part_power_of_two(clamp(-exponent, 1 - $part_BIAS, $part_BIAS));
}
