// Four values in the type of the arithmetic, read 16 bytes at a time.

#read values: vec4u

fn values_of(quad: u32) -> array<T, 4> {
    const PACKS = 4u / T_PACK;
    var items: array<T, 4>;
    #for p in 0..4
    if $p < PACKS {
        let unpacked = t_unpack(values_at(min(quad * PACKS + $p, values_len() - 1u)));
        #for k in 0..T_PACK
        items[($p * T_PACK + $k) % 4u] = unpacked[$k];
        #end
    }
    #end
    return items;
}
