// Even bins of integers: floor(offset * bins / width), exactly and with no division.
//
// The host rounds bins / width up to a fraction with twice the bits of an offset. The product is then
// too large by less than 1 / width, which never reaches the next whole number.

#use scalar/u64 T=Long t=long
#use primitives/histogram/step packs=HISTOGRAM_PACKS

#param lowest: T
#param highest: T
// bins / width: its whole part, and its fraction from the lowest word. Samples of up to 32 bits use two words.
#param whole: u32
#param fraction: vec4u

// a * b + c + d as (low word, high word). It cannot overflow.
fn multiply_add(a: u32, b: u32, c: u32, d: u32) -> vec2u {
    return long_to_bits(long_add(long_fma(widen(a), widen(b), widen(c)), widen(d))).xy;
}

fn widen(word: u32) -> Long { return long_from_bits(vec4u(word, 0u, 0u, 0u)); }

// The whole part of offset * fraction.
fn times_fraction(offset: vec2u) -> u32 {
    if T_BYTES <= 4u {
        return multiply_add(offset.x, params.fraction.y, multiply_add(offset.x, params.fraction.x, 0u, 0u).y, 0u).y;
    }
    var product: array<u32, 6>;
    #for i in 0..2
    #for j in 0..4
    {
        let sum = multiply_add(offset[$i], params.fraction[$j], product[$i + $j], product[$i + 4u]);
        product[$i + $j] = sum.x;
        product[$i + 4u] = sum.y;
    }
    #end
    #end
    return product[4];
}

fn bin_of(sample: T) -> u32 {
    let offset = t_sub(sample, params.lowest);
    let words = t_to_bits(offset).xy;
    let is_outside = t_less(t_sub(params.highest, params.lowest), offset);
    return select(words.x * params.whole + times_fraction(words), counts_len(), is_outside);
}
