// Each workgroup's share of the sums of squares of a real vector. Traffic: x once.

#use dense/norm_ranges
#use dense/write_sums count=3
#use lib/fold Total=Sums

#read_packed x: T

fn add_square(sums: Sums, value: Real) -> Sums {
    let exponent = real_biased_exponent(value) - real_BIAS;
    let is_small = exponent < -LARGEST_MEDIUM_EXPONENT;
    let is_large = exponent > LARGEST_MEDIUM_EXPONENT;
    let scaled = real_mul(value, real_power_of_two((i32(is_small) - i32(is_large)) * SCALING_EXPONENT));
    let before = real_select(real_select(sums[MEDIUM], sums[SMALL], is_small), sums[LARGE], is_large);
    let after = real_fma(scaled, scaled, before);
    return Sums(
        real_select(sums[SMALL], after, is_small),
        real_select(after, sums[MEDIUM], is_small || is_large),
        real_select(sums[LARGE], after, is_large),
    );
}

fn accumulate(before: Sums, pack: u32) -> Sums {
    let items = x_pack(pack);
    var sums = before;
    #for k in 0..T_PACK
    sums = add_square(sums, real_select(real_zero(), items[$k], pack * T_PACK + $k < x_len()));
    #end
    return sums;
}

fn run(group: u32, lane: u32) {
    write_sums(group, lane, fold(group, lane, (x_len() + T_PACK - 1u) / T_PACK, Sums()));
}
