// The same operations as scalar/parts/complex_unrolled, in the same order, with one call of a real one in each.

fn $t_add(a: $T, b: $T) -> $T {
    var sum = a;
    for (var step = 0u; step < 2u; step++) {
        sum = $t_from_parts($t_im(sum), $part_add($t_re(sum), $part_select($t_re(b), $t_im(b), step == 1u)));
    }
    return sum;
}

fn $t_sub(a: $T, b: $T) -> $T { return $t_add(a, $t_neg(b)); }

// re(a) * b + c after two steps, and a * b + c after four. The parts of the sum change places in each.
fn $t_fma_steps(a: $T, b: $T, c: $T, steps: u32) -> $T {
    var sum = c;
    for (var step = 0u; step < steps; step++) {
        let factor = $part_select($t_re(a), $t_im(a), step >= 2u);
        let term = $t_select(b, $t_from_parts($part_neg($t_im(b)), $t_re(b)), step >= 2u);
        let part = $part_select($t_re(term), $t_im(term), step % 2u == 1u);
        sum = $t_from_parts($t_im(sum), $part_fma(factor, part, $t_re(sum)));
    }
    return sum;
}

fn $t_real(re: $Part) -> $T { return $t_from_parts(re, $part_zero()); }

// Adding -0 changes nothing, not even the sign of a zero.
fn $t_nothing() -> $T { return $t_neg($t_zero()); }

fn $t_scale_add(factor: $Part, a: $T, b: $T) -> $T { return $t_fma_steps($t_real(factor), a, b, 2u); }
fn $t_scale(factor: $Part, a: $T) -> $T { return $t_scale_add(factor, a, $t_nothing()); }
fn $t_fma(a: $T, b: $T, c: $T) -> $T { return $t_fma_steps(a, b, c, 4u); }
fn $t_mul(a: $T, b: $T) -> $T { return $t_fma(a, b, $t_nothing()); }

fn $t_real_dot_add(a: $T, b: $T, sum: $Part) -> $Part {
    var total = sum;
    for (var step = 0u; step < 2u; step++) {
        total = $part_fma($part_select($t_re(a), $t_im(a), step == 1u), $part_select($t_re(b), $t_im(b), step == 1u), total);
    }
    return total;
}

// Each stage multiplies the value so far by something.
fn $t_div(a: $T, b: $T) -> $T {
    const SQUARE = 1u;
    const INVERT = 2u;
    const MULTIPLY = 3u;
    var value = b;
    var square = $part_zero();
    for (var stage = 0u; stage < 5u; stage++) {
        var factor = $t_select($t_real($t_normaliser(b)), a, stage == MULTIPLY);
        if stage == SQUARE {
            factor = $t_conj(value);
        } else if stage == INVERT {
            factor = $t_real($part_div($part_one(), square));
        }
        let product = $t_fma_steps(factor, value, $t_nothing(), select(2u, 4u, stage == SQUARE || stage == MULTIPLY));
        square = $t_re(product);
        value = $t_select(product, factor, stage == SQUARE);
    }
    return value;
}
