// The index of each sorted substring. One invocation owns one substring.

#read sorted: T
#write order: u32

fn run(group: u32, lane: u32) {
    let index = group * WORKGROUP + lane;
    if index < order_len() {
        order_set(index, sorted_at(index).w);
    }
}
