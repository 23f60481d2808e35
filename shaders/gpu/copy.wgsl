// destination = source. One invocation moves one pack. Traffic: each array once.

#read_packed source: T
#write_packed destination: T

fn run(group: u32, lane: u32) {
    let pack = group * WORKGROUP + lane;
    destination_set_pack(pack, source_pack(pack));
}
