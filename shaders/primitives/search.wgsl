// positions[i] = the number of sorted keys that come before needles[i], with or without those that tie.
// One invocation makes one binary search.

#use primitives/sort/order_$order
#use lib/partition_point name=keys_before Needle=T precedes=comes_before

#param after_ties: u32
#read sorted: T
#read needles: T
#write positions: u32

fn comes_before(index: u32, needle: T) -> bool {
    let key = ordered(sorted_at(index));
    return t_less(key, needle) || (params.after_ties != 0u && t_equal(key, needle));
}

fn run(group: u32, lane: u32) {
    let index = group * WORKGROUP + lane;
    if index < needles_len() {
        positions_set(index, keys_before(sorted_len(), ordered(needles_at(index))));
    }
}
