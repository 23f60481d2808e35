// A panel of a basis: `count` vectors that are `stride` packs apart, and the first of which is number `first` in the whole.

#param first: u32
#param count: u32
#param stride: u32
#$access basis: T

alias Pack = array<T, T_PACK>;

// Past the last vector, it gives the last again.
fn vector_pack(vector: u32, pack: u32) -> Pack {
    return basis_pack(min(vector, max(params.count, 1u) - 1u) * params.stride + pack);
}

// sum + factor * term. If the factor is 0, the term may be rubbish.
fn add_multiple(sum: Pack, factor: T, term: Pack) -> Pack {
    var result: Pack;
    #loop k in 0..T_PACK
    result[$k] = t_select(t_fma(factor, term[$k], sum[$k]), sum[$k], t_is_zero(factor));
    #end
    return result;
}
