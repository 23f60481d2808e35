// A matrix's values, whose parts are stored as f16.

#use sparse/product/values_narrow

// The bits of an f16 as those of an f32. The exponent's bias grows by 112, and an infinity's or a NaN's exponent by twice that.
fn single_at(index: u32) -> u32 {
    let half = values_at(index / 2u) >> (16u * (index % 2u));
    let magnitude = half & 0x7fffu;
    let rebiased = (magnitude << 13u) + select(112u << 23u, 224u << 23u, magnitude >= 0x7c00u);
    let subnormal = bitcast<u32>(f32(magnitude) * 0x1p-24f);
    return select(rebiased, subnormal, magnitude < 0x400u) | ((half & 0x8000u) << 16u);
}
