// y = a x + b y + c z. An empty x or z is left out, and y is not read when `reads_y` is 0.
// One invocation owns one pack. Traffic: each array that is read once, and y written once.

#param a: T
#param b: T
#param c: T
#param reads_y: u32
#read_packed x: T
#read_packed z: T
#write_packed y: T

alias Pack = array<T, T_PACK>;

fn add_multiple(sum: Pack, factor: T, term: Pack) -> Pack {
    var result: Pack;
    #loop k in 0..T_PACK
    result[$k] = t_fma(factor, term[$k], sum[$k]);
    #end
    return result;
}

fn run(group: u32, lane: u32) {
    let pack = group * WORKGROUP + lane;
    // Loading first lets the loads overlap. An empty view reads one cached word.
    let xs = x_pack(pack);
    let zs = z_pack(pack);
    var sum = Pack();
    if params.reads_y != 0u {
        sum = add_multiple(sum, params.b, y_pack(pack));
    }
    if x_len() != 0u {
        sum = add_multiple(sum, params.a, xs);
    }
    if z_len() != 0u {
        sum = add_multiple(sum, params.c, zs);
    }
    y_set_pack(pack, sum);
}
