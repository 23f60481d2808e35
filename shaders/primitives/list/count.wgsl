// The last node that has a place in the list writes the list's length. One invocation owns one node.

#read successors: u32
#read places: u32
#write count: u32

fn run(group: u32, lane: u32) {
    let node = group * WORKGROUP + lane;
    let len = places_len();
    if node < len && places_at(node) < len {
        let next = successors_at(node);
        if next >= len || places_at(next) != places_at(node) + 1u {
            count_set(0u, places_at(node) + 1u);
        }
    }
}
