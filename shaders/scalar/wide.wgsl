// Wrapping arithmetic on 64 bits held as (low word, high word).

fn wide_add(a: vec2u, b: vec2u) -> vec2u {
    let low = a.x + b.x;
    return vec2u(low, a.y + b.y + u32(low < a.x));
}

fn wide_sub(a: vec2u, b: vec2u) -> vec2u { return vec2u(a.x - b.x, a.y - b.y - u32(a.x < b.x)); }
fn wide_negate_if(a: vec2u, condition: bool) -> vec2u { return select(a, wide_sub(vec2u(), a), condition); }
fn wide_is_zero(a: vec2u) -> bool { return (a.x | a.y) == 0u; }
fn wide_less(a: vec2u, b: vec2u) -> bool { return select((a.y < b.y), (a.x < b.x), a.y == b.y); }

fn wide_leading_zeros(a: vec2u) -> u32 {
    return select(countLeadingZeros(a.y), 32u + countLeadingZeros(a.x), a.y == 0u);
}

// WGSL has no high multiply, so the high word of a.x * b.x comes from 16-bit halves.
fn wide_mul(a: vec2u, b: vec2u) -> vec2u {
    let x = vec2u(a.x & 0xffffu, a.x >> 16u);
    let y = vec2u(b.x & 0xffffu, b.x >> 16u);
    let first = x.y * y.x + ((x.x * y.x) >> 16u);
    let second = x.x * y.y + (first & 0xffffu);
    return vec2u(a.x * b.x, x.y * y.y + (first >> 16u) + (second >> 16u) + a.x * b.y + a.y * b.x);
}

// The shifts take their count modulo 64. Bits cross between words in two steps, since no shift may be by 32.
fn wide_shift_left(a: vec2u, count: u32) -> vec2u {
    let near = count & 31u;
    let low = a.x << near;
    return select(vec2u(low, (a.y << near) | ((a.x >> 1u) >> (31u - near))), vec2u(0u, low), (count & 32u) != 0u);
}

fn wide_shift_right(a: vec2u, count: u32) -> vec2u {
    let near = count & 31u;
    let high = a.y >> near;
    return select(vec2u((a.x >> near) | ((a.y << 1u) << (31u - near)), high), vec2u(high, 0u), (count & 32u) != 0u);
}
