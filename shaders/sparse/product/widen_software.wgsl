// The bits of an f32 as a Real, where f64 is in software.

#use scalar/double/narrower

fn widen(bits: u32) -> Real {
    if REAL_BYTES == 4u {
        return real_from_bits(vec4u(bits));
    }
    return real_from_bits(vec4u(double_from_narrower(bits, 23u, 127u), 0u, 0u));
}
