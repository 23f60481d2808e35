// product = x * y, element by element. One invocation owns one pack. Traffic: each array once.

#read_packed x: T
#read_packed y: T
#write_packed product: T

fn run(group: u32, lane: u32) {
    let pack = group * WORKGROUP + lane;
    var items = x_pack(pack);
    let ys = y_pack(pack);
    #for k in 0..T_PACK
    items[$k] = t_mul(items[$k], ys[$k]);
    #end
    product_set_pack(pack, items);
}
