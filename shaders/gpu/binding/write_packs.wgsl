// Writes the part of a pack that lies inside a view that starts on a 16-byte boundary.

fn $x_set_pack(pack: u32, items: array<$T, $PACK>) {
    $x_set_pack_within(pack, items, params.$x_len);
}

// The same, as if the view had the lesser length `len`.
fn $x_set_pack_within(pack: u32, items: array<$T, $PACK>, len: u32) {
    let index = params.$x_base / $PACK + pack;
    let words = $t_pack(items);
    if pack < len / $PACK {
        $x_data[index] = words;
    } else if pack * $PACK < len {
        let bytes = (len - pack * $PACK) * $BYTES;
        let bytes_by_word = vec4u(bytes) - min(vec4u(bytes), vec4u(0u, 4u, 8u, 12u));
        let kept = select(vec4u(0xffffffffu) << (8u * (bytes_by_word % 4u)), vec4u(), bytes_by_word >= vec4u(4u));
        $x_data[index] = ($x_data[index] & kept) | (words & ~kept);
    }
}
