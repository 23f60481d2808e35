// When the next reaction fires and which it is, by Gillespie's direct method.
//
// Time is a fraction of a step, with 63 bits after the point. Rates are firings a step.

#use lattice/lib/rate
#use scalar/wide

const WHOLE_STEP = vec2u(0u, 0x80000000u);

// -ln(1 - u) for u = bits / 2^64. It keeps its precision for small u, which is what fires a rare reaction.
fn exponential(bits: vec2u) -> Rate {
    const LN_2 = Rate(0xb17217f8u, 0);
    // 1 - u = (1 - x) / 2^halvings, with x under 1/2.
    let halvings = min(wide_leading_zeros(~bits), 63u);
    let fixed = wide_shift_left(bits, halvings) & vec2u(0xffffffffu, 0x7fffffffu);
    let zeros = min(wide_leading_zeros(fixed), 63u);
    let x = Rate(wide_shift_left(fixed, zeros).y | 0x80000000u, -i32(zeros));
    // -ln(1 - x) = 2 atanh(z), where z = x / (2 - x) is at most 1/3.
    let z = rate_div(x, Rate(0xffffffffu - (fixed.y >> 1u), 1));
    let square = rate_aligned(rate_mul(z, z), 0);
    var series = 0x80000000u / 15u;
    #for term in 0..7
    series = 0x80000000u / (13u - 2u * $term) + high_product(series, square);
    #end
    return rate_add(rate_mul(z, Rate(series, 2)), rate_mul(rate_of(halvings), LN_2));
}

// The time until the next firing at a total rate, or a whole step if it is no sooner.
fn waiting_time(total: Rate, bits: vec2u) -> vec2u {
    let time = rate_div(exponential(bits), Rate(total.mantissa | 0x80000000u, total.exponent));
    let fraction = wide_shift_right(vec2u(0u, time.mantissa), u32(min(1 - time.exponent, 63)));
    return select(fraction, WHOLE_STEP, time.exponent > 0);
}

// A uniform point above 0 and below `total`. The first reaction whose running sum of rates passes it fires.
fn share_of(total: Rate, word: u32) -> Rate {
    return rate_mul(total, rate_scaled(word | 1u, 0));
}

// The rate at which two reactants meet. `same` says that they are one species.
fn pair_rate(constant: Rate, first: u32, second: u32, same: bool) -> Rate {
    return rate_mul(rate_mul(constant, rate_of(first)), rate_of(second - u32(same)));
}
