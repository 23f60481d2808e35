// An element passes if its flag is not 0.

#read flags: u32

fn passing(pack: u32, items: Pack) -> u32 {
    var mask = 0u;
    #for k in 0..T_PACK
    mask |= u32(flags_at(min(pack * T_PACK + $k, flags_len() - 1u)) != 0u) << $k;
    #end
    return mask;
}
