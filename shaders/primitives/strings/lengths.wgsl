// The length of each string that `order` names, and then a 0. One invocation owns one string.

#use primitives/strings/offsets

#read order: u32
#write lengths: u32

fn run(group: u32, lane: u32) {
    let index = group * WORKGROUP + lane;
    if index < order_len() {
        lengths_set(index, string_span(order_at(index)).y);
    } else if index == order_len() {
        lengths_set(index, 0u);
    }
}
