// Masks within a word, and single bits of a pack of 128.

const ONES = 0xffffffffu;

// No row, column or step.
const NONE = 0xffffffffu;

// The bits below a position, which may lie outside the word.
fn bits_below(position: i32) -> u32 {
    return select(ONES, (1u << u32(clamp(position, 0, 31))) - 1u, position < 32);
}

fn is_zero(pack: vec4u) -> bool {
    return (pack.x | pack.y | pack.z | pack.w) == 0u;
}

fn only_bit(position: u32) -> vec4u {
    return select(vec4u(), vec4u(1u << (position % 32u)), vec4u(position / 32u) == vec4u(0u, 1u, 2u, 3u));
}

fn has_bit(pack: vec4u, position: u32) -> bool {
    let half = select(pack.xy, pack.zw, (position & 64u) != 0u);
    return ((select(half.x, half.y, (position & 32u) != 0u) >> (position % 32u)) & 1u) != 0u;
}

// The position of the lowest set bit of a pack that is not zero.
fn lowest_bit(pack: vec4u) -> u32 {
    let positions = firstTrailingBit(pack) | vec4u(0u, 32u, 64u, 96u);
    return min(min(positions.x, positions.y), min(positions.z, positions.w));
}

// That bit alone.
fn only_lowest_bit(pack: vec4u) -> vec4u {
    let earlier = vec4u(0u, pack.x, pack.x | pack.y, pack.x | pack.y | pack.z);
    return select(vec4u(), pack & (vec4u() - pack), earlier == vec4u());
}
