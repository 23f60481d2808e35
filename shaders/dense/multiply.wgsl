// product = x * y, element by element. With an empty y, the product is multiplied by x in place.
// One invocation owns one pack. Traffic: each array once.

#read_packed x: T
#read_packed y: T
#write_packed product: T

fn run(group: u32, lane: u32) {
    let pack = group * WORKGROUP + lane;
    var items = x_pack(pack);
    var ys = y_pack(pack);
    if y_len() == 0u {
        ys = product_pack(pack);
    }
    #loop k in 0..T_PACK
    items[$k] = t_mul(items[$k], ys[$k]);
    #end
    product_set_pack(pack, items);
}
