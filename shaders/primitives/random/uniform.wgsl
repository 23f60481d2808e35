// Uniform in [0, 1), from the top 24 bits of a word or the top 53 of two.

#use lib/fraction T=T t=t

fn draw(block: vec4u) -> array<T, T_PACK> {
    var items: array<T, T_PACK>;
    #for k in 0..T_PACK
    if T_PACK == 4u {
        items[$k] = t_fraction(vec2u(0u, block[$k] & 0xffffff00u));
    } else {
        items[$k] = t_fraction(select(block.xy, block.zw, $k == 1u) & vec2u(0xfffff800u, 0xffffffffu));
    }
    #end
    return items;
}
