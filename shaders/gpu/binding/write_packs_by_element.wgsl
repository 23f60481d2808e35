// The twin of write_packs for a view that starts anywhere.

fn $x_set_pack(pack: u32, items: array<$T, $PACK>) {
    #for k in 0..$PACK
    if pack * $PACK + $k < params.$x_len {
        $x_set(pack * $PACK + $k, items[$k]);
    }
    #end
}
