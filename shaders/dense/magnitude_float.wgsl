// `magnitude(x)` is |x| in the real type U, for a real or complex T.

// The parts are first brought near 1 by a power of two, so that their squares stay in range.
fn magnitude(x: T) -> U {
    let parts = array<U, 2>(u_abs(t_re(x)), u_abs(t_im(x)));
    let larger = u_max(parts[0], parts[1]);
    if T_BYTES == U_BYTES || !u_is_finite(larger) {
        return larger;
    }
    let exponent = clamp(u_biased_exponent(larger) - u_BIAS, 1 - u_BIAS, u_BIAS - 1);
    let near_one = t_scale(u_power_of_two(-exponent), x);
    return u_mul(u_sqrt(t_real_dot_add(near_one, near_one, u_zero())), u_power_of_two(exponent));
}
