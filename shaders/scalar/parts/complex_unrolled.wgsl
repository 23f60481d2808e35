// Complex sums, products and quotients, with each real operation written out.

fn $t_add(a: $T, b: $T) -> $T { return $t_from_parts($part_add($t_re(a), $t_re(b)), $part_add($t_im(a), $t_im(b))); }
fn $t_sub(a: $T, b: $T) -> $T { return $t_from_parts($part_sub($t_re(a), $t_re(b)), $part_sub($t_im(a), $t_im(b))); }

fn $t_scale(factor: $Part, a: $T) -> $T {
    return $t_from_parts($part_mul(factor, $t_re(a)), $part_mul(factor, $t_im(a)));
}

// factor * a + b
fn $t_scale_add(factor: $Part, a: $T, b: $T) -> $T {
    return $t_from_parts($part_fma(factor, $t_re(a), $t_re(b)), $part_fma(factor, $t_im(a), $t_im(b)));
}

fn $t_times_i(a: $T) -> $T { return $t_from_parts($part_neg($t_im(a)), $t_re(a)); }
fn $t_mul(a: $T, b: $T) -> $T { return $t_scale_add($t_im(a), $t_times_i(b), $t_scale($t_re(a), b)); }
fn $t_fma(a: $T, b: $T, c: $T) -> $T { return $t_scale_add($t_im(a), $t_times_i(b), $t_scale_add($t_re(a), b, c)); }

// re(conj(a) * b) + sum
fn $t_real_dot_add(a: $T, b: $T, sum: $Part) -> $Part {
    return $part_fma($t_im(a), $t_im(b), $part_fma($t_re(a), $t_re(b), sum));
}

fn $t_div(a: $T, b: $T) -> $T {
    let factor = $t_normaliser(b);
    let near_one = $t_scale(factor, b);
    let square = $t_real_dot_add(near_one, near_one, $part_zero());
    let inverse = $t_scale($part_div($part_one(), square), $t_conj(near_one));
    return $t_scale(factor, $t_mul(a, inverse));
}
