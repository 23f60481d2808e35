// An element passes if it is the first or differs from the one before it.

fn passing(pack: u32, items: Pack) -> u32 {
    let previous = input_pack(max(pack, 1u) - 1u)[T_PACK - 1u];
    var mask = u32(pack == 0u || !t_same(previous, items[0]));
    #for k in 1..T_PACK
    mask |= u32(!t_same(items[$k - 1u], items[$k])) << $k;
    #end
    return mask;
}
