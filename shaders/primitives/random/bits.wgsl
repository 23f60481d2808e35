// The block as it is.

fn draw(block: vec4u) -> array<T, T_PACK> { return t_unpack(block); }
