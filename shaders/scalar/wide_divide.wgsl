// Unsigned 64-bit division. As in WGSL, dividing by zero gives the dividend.
//
// Each step estimates what is left of the quotient from 16 leading bits. The estimate is never too
// large and is right to 13 bits, so five steps leave at most 1.

#use scalar/wide

fn wide_div(dividend: vec2u, divisor_or_zero: vec2u) -> vec2u {
    let divisor = select(divisor_or_zero, vec2u(1u, 0u), wide_is_zero(divisor_or_zero));
    let divisor_zeros = wide_leading_zeros(divisor);
    let reciprocal = 0x80000000u / ((wide_shift_left(divisor, divisor_zeros).y >> 16u) + 1u);
    var quotient = vec2u();
    var rest = dividend;
    #loop step in 0..5
    {
        let zeros = wide_leading_zeros(rest);
        let estimate = vec2u(0u, (wide_shift_left(rest, zeros).y >> 16u) * reciprocal);
        let part = select(wide_shift_right(estimate, 63u + zeros - divisor_zeros), vec2u(), zeros > divisor_zeros);
        quotient = wide_add(quotient, part);
        rest = wide_sub(rest, wide_mul(part, divisor));
    }
    #end
    return wide_add(quotient, vec2u(u32(!wide_less(rest, divisor)), 0u));
}
