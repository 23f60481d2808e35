// A matrix's values, given `single_at(index)`: the bits of a real or imaginary part as an f32.

#use sparse/product/widen_$f64

#read values: u32

fn value_at(slot: u32) -> T {
    const PARTS = T_BYTES / REAL_BYTES;
    return t_from_parts(widen(single_at(slot * PARTS)), widen(single_at(slot * PARTS + PARTS - 1u)));
}
