// A matrix's values, whose real and imaginary parts are stored as f32 or f16.

#use sparse/product/widen_$f64

// 1 for f16, and 0 for f32.
#param halves: u32
#read values: u32

fn single_from_half(half: u32) -> u32 {
    let magnitude = half & 0x7fffu;
    let rebiased = (magnitude << 13u) + select(112u << 23u, 224u << 23u, magnitude >= 0x7c00u);
    let subnormal = bitcast<u32>(f32(magnitude) * 0x1p-24f);
    return select(rebiased, subnormal, magnitude < 0x400u) | ((half & 0x8000u) << 16u);
}

fn part_at(index: u32) -> Real {
    let word = values_at(index >> params.halves);
    return widen(select(word, single_from_half(word >> (16u * (index & 1u))), params.halves != 0u));
}

fn value_at(slot: u32) -> T {
    const PARTS = T_BYTES / REAL_BYTES;
    return t_from_parts(part_at(slot * PARTS), part_at(slot * PARTS + PARTS - 1u));
}
