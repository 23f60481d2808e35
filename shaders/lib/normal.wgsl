// From random bits to exponential and normal variates of the f32 or f64 in the slot $T.
//
// f64 has no `log` or `sin`, and those of f32 promise only an absolute error. So arguments are reduced
// exactly, as integers, and series do the rest. Results are within a few units in their own last place.

#use lib/fraction T=$T t=$t
#use lib/taylor_terms
#use scalar/convert_float T=$T t=$t

fn $t_taylor(series: u32, square: $T) -> $T {
    var sum = $t_zero();
    for (var term = select(5u, 10u, $t_FRACTION == 52u); term > 0u; term--) {
        sum = $t_fma(sum, square, $t_from_double(TAYLOR_TERMS[series + term - 1u]));
    }
    return sum;
}

// -ln(u), where u = (bits | 1) / 2^64.
fn $t_exponential(bits: vec2u) -> $T {
    const ROOT_HALF = 0xb504f334u;
    const LN_2 = vec2u(0xfefa39efu, 0x3fe62e42u);
    // u = (1 + excess) / 2^halvings, with 1 + excess between the roots of 1/2 and 2.
    let odd = vec2u(bits.x | 1u, bits.y);
    let zeros = wide_leading_zeros(odd);
    let scaled = wide_shift_left(odd, zeros);
    let doubled = scaled.y < ROOT_HALF;
    let size = $t_fraction(select(wide_sub(vec2u(), scaled), wide_shift_left(scaled, 1u), doubled));
    let excess = $t_select($t_neg(size), size, doubled);
    let halvings = $t_mul($t_fraction(vec2u(0u, (zeros + u32(doubled)) << 24u)), $t_power_of_two(8));
    // ln(1 + excess) = 2 atanh(ratio).
    let ratio = $t_div(excess, $t_add(excess, $t_power_of_two(1)));
    let half_log = $t_mul(ratio, $t_taylor(TAYLOR_ATANH, $t_mul(ratio, ratio)));
    return $t_fma(halvings, $t_from_double(LN_2), $t_mul(half_log, $t_neg($t_power_of_two(1))));
}

// Two independent standard normals, by Box and Muller's method: sqrt(-2 ln u) times the cosine and the sine
// of 2 pi v, where u = (radius_bits | 1) / 2^64 and v = (angle_bits | 1) / 2^64.
fn $t_normal_pair(radius_bits: vec2u, angle_bits: vec2u) -> array<$T, 2> {
    let radius = $t_sqrt($t_mul($t_exponential(radius_bits), $t_power_of_two(1)));
    let octant = angle_bits.y >> 29u;
    // The angle to the nearest axis, in eighths of a turn.
    let turn = $t_fraction(wide_negate_if(wide_shift_left(angle_bits | vec2u(1u, 0u), 3u), (octant & 1u) != 0u));
    let square = $t_mul(turn, turn);
    let across = $t_mul(radius, $t_mul(turn, $t_taylor(TAYLOR_SINE, square)));
    let along = $t_mul(radius, $t_taylor(TAYLOR_COSINE, square));
    let is_steep = ((octant + 1u) & 2u) != 0u;
    let x = $t_select(along, across, is_steep);
    let y = $t_select(across, along, is_steep);
    return array<$T, 2>($t_select(x, $t_neg(x), ((octant + 2u) & 4u) != 0u), $t_select(y, $t_neg(y), octant >= 4u));
}
