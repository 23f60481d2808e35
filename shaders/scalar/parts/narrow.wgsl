// The bits and packs of a type of 8 or 16 `$bits`. A value has a word of its own, whose other bits are zero.

#use scalar/parts/bits_type Name=$Name Bits=u32

alias $T = $Name;

fn $t_from_bits(bits: vec4u) -> $T { return $T(bits.x & ((1u << $bits) - 1u)); }
fn $t_to_bits(a: $T) -> vec4u { return vec4u(a.bits, 0u, 0u, 0u); }

fn $t_unpack(words: vec4u) -> array<$T, $pack> {
    return array<$T, $pack>(
        #for k in 0..$pack
        $t_from_bits(vec4u(words[$k * $bits / 32u] >> ($k * $bits % 32u))),
        #end
    );
}

fn $t_pack(items: array<$T, $pack>) -> vec4u {
    var words = vec4u();
    #for k in 0..$pack
    words[$k * $bits / 32u] |= items[$k].bits << ($k * $bits % 32u);
    #end
    return words;
}
