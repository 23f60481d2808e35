// A view that starts on a 16-byte boundary, as an array of packs: one memory access each.

@group(1) @binding($binding) var<storage, $mode> $x_data: array<vec4u>;

fn $x_len() -> u32 {
    return params.$x_len;
}

// Any pack may be read. Its elements past the end of the view are rubbish.
fn $x_pack(pack: u32) -> array<$T, $PACK> {
    let last = (max(params.$x_len, 1u) - 1u) / $PACK;
    return $t_unpack($x_data[params.$x_base / $PACK + min(pack, last)]);
}
