// Results before rounding, and rounding them to the nearest double with ties to even.

#use scalar/double/fields

// The number bits * 2^(exponent - 1150), negated if the top bit of `sign_word` is set. So `exponent` is the
// biased exponent that bit 127 would have. `bits` is in two's complement, with its low word first.
//
// Where bits are dropped, the lowest one kept is made "sticky": it is set if any dropped bit was.
// That leaves the rounding unchanged as long as it stays two places below the result's last bit.
struct Unrounded {
    sign_word: u32,
    exponent: i32,
    bits: vec4u,
}

fn sign_fill(word: u32) -> u32 { return bitcast<u32>(bitcast<i32>(word) >> 31u); }

// The top two words, sticky.
fn unrounded_top(bits: vec4u) -> vec2u { return vec2u(bits.z | min(bits.x | bits.y, 1u), bits.w); }

// (top * 2^64) >> count, signed and sticky.
fn unrounded_shift_right(top: vec2u, count: u32) -> vec4u {
    let limited = min(count, 127u);
    let near = limited & 31u;
    // Multiplying by this shifts left by 32 - near, even when that is 32.
    let spill = 2u << (31u - near);
    let fill = sign_fill(top.y);
    var bits = vec4u(0u, top.x * spill, top.y * spill + (top.x >> near), bitcast<u32>(bitcast<i32>(top.y) >> near));
    bits = select(bits, vec4u(bits.yzw, fill), (limited & 32u) != 0u);
    return select(bits, vec4u(unrounded_top(bits), fill, fill), limited >= 64u);
}

// Rounds a value whose exponent is at least 1. An exact zero takes its sign from `zero_sign_word`.
//
// The leading bit moves up to bit 127, but only until the exponent is 1. Subnormals need nothing more.
fn double_round(value: Unrounded, zero_sign_word: u32) -> vec2u {
    let fill = sign_fill(value.bits.w);
    var sign_word = value.sign_word ^ fill;
    var bits = value.bits;
    // Where in the top word the leading bit is if the result's exponent is 1.
    var lowest_place = 32 - value.exponent;
    if bits.w == fill {
        let is_zero = (bits.x | bits.y | bits.z | bits.w) == 0u;
        sign_word = select(sign_word, zero_sign_word, is_zero);
        let empty_words = 1 + i32(bits.z == fill) + i32((bits.z == fill) & (bits.y == fill));
        let words = min(empty_words, (value.exponent - 1) >> 5u);
        bits = select(bits, vec4u(0u, 0u, bits.xy), words >= 2);
        bits = select(bits, vec4u(0u, bits.xyz), (words & 1) != 0);
        lowest_place = select(lowest_place + 32 * words, 0, is_zero);
    }
    let place = max(bitcast<i32>(firstLeadingBit(bits.w ^ fill)), lowest_place);
    // A multiply-add shifts and joins in one instruction.
    let up = 0x80000000u >> u32(place);
    let top = bits.zw * up + ((bits.yz >> vec2u(1u)) >> vec2u(u32(place)));
    // The complement of a negative value is one short of its magnitude. The rounding adds that one.
    let low = (top.x | min((bits.y * up) | bits.x, 1u)) ^ fill;
    let high = top.y ^ fill;
    // The leading bit, and any carry out of the rounding, add themselves to the exponent.
    let truncated = vec2u((low >> 11u) + (high << 21u), (high >> 11u) + (u32(place - lowest_place) << 20u));
    let increment = u32((low & 0x7ffu) - fill + (truncated.x & 1u) > 0x400u);
    let rounded = wide_add(truncated, vec2u(increment, 0u));
    return double_signed(select(DOUBLE_INFINITY, rounded, rounded.y < DOUBLE_INFINITY.y), sign_word);
}

// Rounds a value whose exponent may be below 1.
fn double_round_any(value: Unrounded) -> vec2u {
    var raised = value;
    if value.exponent < 1 {
        raised.bits = unrounded_shift_right(unrounded_top(value.bits), u32(1 - value.exponent));
        raised.exponent = 1;
    }
    return double_round(raised, value.sign_word);
}
