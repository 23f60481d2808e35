// Writes the part of a pack that lies inside a view that starts on a 16-byte boundary.

fn $x_set_pack(pack: u32, items: array<$T, $PACK>) {
    let index = params.$x_base / $PACK + pack;
    let words = $t_pack(items);
    if pack < params.$x_len / $PACK {
        $x_data[index] = words;
    } else if pack * $PACK < params.$x_len {
        let inside = (params.$x_len - pack * $PACK) * $BYTES / 4u;
        $x_data[index] = select($x_data[index], words, vec4u(0u, 1u, 2u, 3u) < vec4u(inside));
    }
}
