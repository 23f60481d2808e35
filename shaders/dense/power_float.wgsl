// Any power of a real or complex number, on the principal branch.
//
// f64 has no `exp` or `log`, so the binary digits of the exponent's fraction pick among repeated square roots.

#use dense/magnitude_float

// The first 64 binary digits of the fraction.
#param fraction_high: u32
#param fraction_low: u32
#param inverts: u32

// Of a number that is finite and not zero, and that is positive unless it is complex.
fn square_root(x: T) -> T {
    if T_BYTES == U_BYTES {
        return t_from_parts(u_sqrt(t_re(x)), u_zero());
    }
    // Halving first keeps the sum finite.
    let half = t_scale(u_power_of_two(-1), x);
    let larger = u_sqrt(u_add(magnitude(half), u_abs(t_re(half))));
    let smaller = u_div(t_im(half), larger);
    if !u_less(t_re(x), u_zero()) {
        return t_from_parts(larger, smaller);
    }
    return t_from_parts(u_abs(smaller), u_select(larger, u_neg(larger), u_less(t_im(x), u_zero())));
}

fn raised(base: T) -> T {
    let has_fraction = (params.fraction_high | params.fraction_low) != 0u;
    if params.whole == 0u && !has_fraction {
        return t_one();
    }
    // WGSL's arithmetic doesn't promise infinities or NaNs, so they are made here.
    let is_negative = T_BYTES == U_BYTES && u_less(t_re(base), u_zero());
    if u_is_nan(t_re(base)) || u_is_nan(t_im(base)) || (is_negative && has_fraction) {
        return t_from_parts(u_from_bits(u_to_bits(u_highest()) | vec4u(1u, 0u, 0u, 0u)), u_zero());
    }
    if t_is_zero(base) || !t_is_finite(base) {
        let size = u_select(u_zero(), u_highest(), t_is_zero(base) == (params.inverts != 0u));
        let is_lowest = is_negative && params.whole % 2u == 1u && params.inverts == 0u;
        return t_from_parts(u_select(size, u_lowest(), is_lowest), u_zero());
    }
    // From the last digit to the first: take the root, and multiply by the base's root where the digit is set.
    // A root halves the error that it is given, so errors don't pile up.
    var power = t_one();
    if has_fraction {
        let zeros = countTrailingZeros(vec2u(params.fraction_low, params.fraction_high));
        let last = zeros.x + select(0u, zeros.y, zeros.x == 32u);
        var root = base;
        power = base;
        for (var digit = last; digit < 64u; digit++) {
            power = square_root(power);
            if digit == last {
                root = power;
            } else if ((select(params.fraction_low, params.fraction_high, digit >= 32u) >> (digit % 32u)) & 1u) != 0u {
                power = t_mul(power, root);
            }
        }
    }
    var factors = array<T, 2>(base, power);
    if params.inverts != 0u {
        #loop k in 0..2
        factors[$k] = t_div(t_one(), factors[$k]);
        #end
    }
    return t_mul(factors[1], whole_power(factors[0]));
}
