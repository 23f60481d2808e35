// The order of two's complement keys: flipping the sign puts the negative ones first.

fn ordered(key: T) -> T {
    return t_xor(key, t_shift_left(t_one(), T_BYTES * 8u - 1u));
}
