// Standard normals, in pairs. A pair of f64 takes 64 bits for its radius and 64 for its angle.
// A pair of f32 takes 40 and 24, each followed by a 1 that centres it in its interval.

#use lib/normal T=T t=t

fn draw(block: vec4u) -> array<T, T_PACK> {
    const PAIRS = T_PACK / 2u;
    var items: array<T, T_PACK>;
    for (var index = 0u; index < PAIRS; index++) {
        var radius = block.xy;
        var angle = block.zw;
        if PAIRS == 2u {
            let words = select(block.xy, block.zw, index == 1u);
            radius = vec2u((words.x & 0xff000000u) | 0x800000u, words.y);
            angle = vec2u(0u, (words.x << 8u) | 0x80u);
        }
        let pair = t_normal_pair(radius, angle);
        items[2u * index] = pair[0];
        items[2u * index + 1u] = pair[1];
    }
    return items;
}
