// destination = source. One invocation moves one pack. Traffic: each array once.

#use lib/length

// The elements in each item that `length` counts.
#param parts: u32
#read_packed source: T
#write_packed destination: T

fn run(group: u32, lane: u32) {
    let pack = group * WORKGROUP + lane;
    var len = source_len();
    if length_len() != 0u {
        len = item_count(len / params.parts) * params.parts;
    }
    destination_set_pack_within(pack, source_pack(pack), len);
}
