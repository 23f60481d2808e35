// The absolute value of a real or complex number, which doesn't overflow or underflow on the way. A NaN stays one.

fn magnitude(value: T) -> Real {
    let re = real_abs(t_re(value));
    let im = real_abs(t_im(value));
    let larger = real_max(re, im);
    if T_BYTES == REAL_BYTES || real_is_zero(larger) || !real_is_finite(larger) {
        return larger;
    }
    let ratio = real_div(real_min(re, im), larger);
    return real_mul(larger, real_sqrt(real_fma(ratio, ratio, real_one())));
}
