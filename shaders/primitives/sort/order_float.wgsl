// The order of float keys, by their bits. The two zeros tie, and all NaNs tie after infinity.

fn ordered(key: T) -> T {
    const FRACTION_BITS = select(select(10u, 23u, T_BYTES == 4u), 52u, T_BYTES == 8u);
    let sign_bit = t_shift_left(t_one(), T_BYTES * 8u - 1u);
    let infinity = t_sub(sign_bit, t_shift_left(t_one(), FRACTION_BITS));
    let magnitude = t_and(key, t_not(sign_bit));
    let number = t_select(t_or(key, sign_bit), t_not(key), t_less(sign_bit, key));
    return t_select(number, t_not(t_zero()), t_less(infinity, magnitude));
}
