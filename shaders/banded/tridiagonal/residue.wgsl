// Exact arithmetic on floats, modulo the prime 2^61 - 1. A float is an integer times a power of two, and doubling a
// residue rotates its 61 bits. The prime is 3 modulo 4, so complex residues form a field too.

#use scalar/u64 T=Word t=word

const IS_COMPLEX = T_BYTES != REAL_BYTES;

// The real part's two words, and then the imaginary part's. Each part is at most the prime, which also stands for 0.
alias Residue = vec4u;

const PRIME = vec2u(0xffffffffu, 0x1fffffffu);
const RESIDUE_ONE = Residue(1u, 0u, 0u, 0u);

fn long(bits: vec2u) -> Word {
    return word_from_bits(vec4u(bits, 0u, 0u));
}

fn low_bits(value: Word, count: u32) -> Word {
    return word_and(value, word_shift_right(long(PRIME), 61u - count));
}

fn folded(value: Word) -> vec2u {
    let once = word_add(low_bits(value, 61u), word_shift_right(value, 61u));
    return word_to_bits(word_add(low_bits(once, 61u), word_shift_right(once, 61u))).xy;
}

// `count` is below 61.
fn rotated(value: Word, count: u32) -> Word {
    return word_or(low_bits(word_shift_left(value, count), 61u), word_shift_right(value, 61u - count));
}

fn part_add(a: vec2u, b: vec2u) -> vec2u {
    return folded(word_add(long(a), long(b)));
}

// By halves of 31 and 30 bits, whose products add up to less than 2^64.
fn part_mul(a: vec2u, b: vec2u) -> vec2u {
    let a_low = low_bits(long(a), 31u);
    let b_low = low_bits(long(b), 31u);
    let a_high = low_bits(word_shift_right(long(a), 31u), 30u);
    let b_high = low_bits(word_shift_right(long(b), 31u), 30u);
    let middle = word_fma(a_high, b_low, word_mul(a_low, b_high));
    let wrapped = word_add(word_shift_left(low_bits(middle, 30u), 31u), word_shift_right(middle, 30u));
    return folded(word_fma(a_low, b_low, word_fma(word_shift_left(a_high, 1u), b_high, wrapped)));
}

fn part_of(value: Real) -> vec2u {
    let bits = long(real_to_bits(value).xy);
    let exponent = real_biased_exponent(value);
    let leading = word_shift_left(long(vec2u(u32(exponent != 0), 0u)), real_FRACTION);
    let power = u32(max(exponent, 1) - real_BIAS - i32(real_FRACTION) + 61 * 18);
    let size = word_to_bits(rotated(word_or(low_bits(bits, real_FRACTION), leading), power % 61u)).xy;
    let sign = word_to_bits(word_shift_right(bits, 8u * REAL_BYTES - 1u)).x;
    return select(size, size ^ PRIME, sign != 0u);
}

fn residue_of(value: T) -> Residue {
    return Residue(part_of(t_re(value)), part_of(t_im(value)));
}

fn residue_neg(a: Residue) -> Residue {
    return a ^ PRIME.xyxy;
}

fn residue_add(a: Residue, b: Residue) -> Residue {
    return Residue(part_add(a.xy, b.xy), select(vec2u(), part_add(a.zw, b.zw), IS_COMPLEX));
}

fn residue_mul(a: Residue, b: Residue) -> Residue {
    var terms: array<vec2u, 4>;
    #loop k in 0..4
    if $k == 0u || IS_COMPLEX {
        terms[$k] = part_mul(select(a.xy, a.zw, $k >= 2u), select(b.xy, b.zw, $k % 2u == 1u));
    }
    #end
    if !IS_COMPLEX {
        return Residue(terms[0], 0u, 0u);
    }
    return residue_add(Residue(terms[0], terms[1]), Residue(terms[3] ^ PRIME, terms[2]));
}

fn residue_is_zero(a: Residue) -> bool {
    return (all(a.xy == vec2u()) || all(a.xy == PRIME)) && (all(a.zw == vec2u()) || all(a.zw == PRIME));
}
