// Sets every element of destination to one value. One invocation writes one pack.

#param value: T
#write_packed destination: T

fn run(group: u32, lane: u32) {
    var items: array<T, T_PACK>;
    #for k in 0..T_PACK
    items[$k] = params.value;
    #end
    destination_set_pack(group * WORKGROUP + lane, items);
}
