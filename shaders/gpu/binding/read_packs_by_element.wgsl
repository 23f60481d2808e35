// The twin of read_packs for a view that starts anywhere.

fn $x_pack(pack: u32) -> array<$T, $PACK> {
    let last = max(params.$x_len, 1u) - 1u;
    var items: array<$T, $PACK>;
    #for k in 0..$PACK
    items[$k] = $x_at(min(pack * $PACK + $k, last));
    #end
    return items;
}
