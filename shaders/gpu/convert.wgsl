// destination = source, rounded to another float type. One invocation writes one pack. Traffic: each array once.

#use scalar/convert_float T=T t=t
#use scalar/convert_float T=U t=u

#read source: T
#write_packed destination: U

fn run(group: u32, lane: u32) {
    let pack = group * WORKGROUP + lane;
    var items: array<U, U_PACK>;
    #for k in 0..U_PACK
    items[$k] = u_from_double(t_to_double(source_at(min(pack * U_PACK + $k, source_len() - 1u))));
    #end
    destination_set_pack(pack, items);
}
