// The Euclidean norm from the shares of its sums of squares.
//
// The highest range that holds anything sets the scale. The next is added in, and a third is too small to count.

#use dense/norm_ranges
#use dense/read_sums count=3

#write result: Real

fn run(group: u32, lane: u32) {
    let sums = read_sums(lane);
    if lane != 0u {
        return;
    }
    var leading = sums[SMALL];
    var lesser = real_zero();
    var exponent = -SCALING_EXPONENT;
    if !real_is_zero(sums[LARGE]) {
        leading = sums[LARGE];
        lesser = sums[MEDIUM];
        exponent = SCALING_EXPONENT;
    } else if !real_is_zero(sums[MEDIUM]) {
        leading = sums[MEDIUM];
        lesser = sums[SMALL];
        exponent = 0;
    }
    // The square of this factor would underflow, so it is applied twice. Looking at the bits in
    // between keeps a compiler from merging the two.
    let down = real_power_of_two(-SCALING_EXPONENT);
    let halfway = real_mul(lesser, down);
    let squares = real_fma(real_select(real_zero(), halfway, real_biased_exponent(halfway) != 0), down, leading);
    let norm = real_mul(real_sqrt(squares), real_power_of_two(exponent));
    result_set(0u, real_select(leading, norm, real_is_finite(leading)));
}
