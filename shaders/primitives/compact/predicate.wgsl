// An element passes if the user's `keep` says so. `$argument` is the rest of the call.

fn passing(pack: u32, items: Pack) -> u32 {
    var mask = 0u;
    #for k in 0..T_PACK
    mask |= u32(user_keep(items[$k]$argument)) << $k;
    #end
    return mask;
}
