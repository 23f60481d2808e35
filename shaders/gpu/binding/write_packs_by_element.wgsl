// The twin of write_packs for a view that starts anywhere.

fn $x_set_pack(pack: u32, items: array<$T, $PACK>) {
    $x_set_pack_within(pack, items, params.$x_len);
}

// The same, as if the view had the lesser length `len`.
fn $x_set_pack_within(pack: u32, items: array<$T, $PACK>, len: u32) {
    #for k in 0..$PACK
    if pack * $PACK + $k < len {
        $x_set(pack * $PACK + $k, items[$k]);
    }
    #end
}
