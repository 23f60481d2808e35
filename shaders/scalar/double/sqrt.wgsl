// The square root of a double: 15 bits after the point from f32, and then 10 more at a time.
//
// The root so far is never too large and is less than 2 too small. As in long division, each digit is
// estimated from the remainder with a 16-bit reciprocal, and the next one makes up the difference.

#use scalar/double/round

fn double_sqrt(a: vec2u) -> vec2u {
    if double_is_zero(a) | (a.y >= DOUBLE_INFINITY.y) {
        return select(DOUBLE_NAN, a, double_is_zero(a) | all(a == DOUBLE_INFINITY));
    }
    let fields = double_normal_fields(a);
    // With an even power of two taken out, the radicand is in [1, 4) and has 52 bits after the point.
    let twice_exponent = u32(fields.exponent + 1023);
    let radicand = wide_shift_left(fields.significand, twice_exponent & 1u);
    let leading = wide_shift_right(radicand, 22u).x;
    var unread = radicand.x << 10u;
    // This holds for an f32 root that is wrong by up to 100 units in the last place.
    var root = vec2u(u32(sqrt(f32(leading)) - 0.5), 0u);
    var rest = vec2u(leading - root.x * root.x, 0u);
    let reciprocal = 0x80000000u / (root.x + 2u);
    #loop step in 0..4
    {
        let digit = vec2u((wide_shift_right(rest, 2u + 10u * $step).x * reciprocal) >> 20u, 0u);
        let old_root = wide_shift_left(root, 10u);
        root = wide_add(old_root, digit);
        rest = wide_shift_left(rest, 20u) | vec2u(unread >> 12u, 0u);
        rest = wide_sub(rest, wide_mul(digit, wide_add(old_root, root)));
        unread <<= 20u;
    }
    #end
    let to_next_square = wide_shift_left(root, 1u) | vec2u(1u, 0u);
    root = wide_add(root, vec2u(u32(!wide_less(rest, to_next_square)), 0u));
    let inexact = !wide_is_zero(rest) & any(rest != to_next_square);
    // The root has 55 bits after the point, which puts its unit at bit 119.
    return double_round(Unrounded(0u, i32(twice_exponent >> 1u) + 8, vec4u(0u, u32(inexact), root)), 0u);
}
