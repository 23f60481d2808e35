// Four values that are stored in a narrower type. Their array is padded to whole quads.

#use sparse/product/values_$stored

fn values_of(quad: u32) -> array<T, 4> {
    return array<T, 4>(value_at(4u * quad), value_at(4u * quad + 1u), value_at(4u * quad + 2u), value_at(4u * quad + 3u));
}
