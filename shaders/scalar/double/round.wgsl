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
    var room = u32(value.exponent - 1);
    if bits.w == fill {
        let is_zero = (bits.x | bits.y | bits.z | bits.w) == 0u;
        sign_word = select(sign_word, zero_sign_word, is_zero);
        let empty_words = 1u + u32(bits.z == fill) + u32((bits.z == fill) & (bits.y == fill));
        let words = min(empty_words, room >> 5u);
        bits = select(bits, vec4u(0u, 0u, bits.xy), words >= 2u);
        bits = select(bits, vec4u(0u, bits.xyz), (words & 1u) != 0u);
        room = select(room - 32u * words, 0u, is_zero);
    }
    let shift = min(countLeadingZeros(bits.w ^ fill), room);
    let top = (bits.zw << vec2u(shift)) | ((bits.yz >> vec2u(1u)) >> vec2u(31u - shift));
    // The complement of a negative value is one short of its magnitude. The rounding adds that one.
    let low = (top.x | min((bits.y << shift) | bits.x, 1u)) ^ fill;
    let high = top.y ^ fill;
    // The leading bit, and any carry out of the rounding, add themselves to the exponent.
    let truncated = vec2u((low >> 11u) | (high << 21u), (high >> 11u) + ((room - shift) << 20u));
    let increment = ((low & 0x7ffu) - fill + 0x3ffu + (truncated.x & 1u)) >> 11u;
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
