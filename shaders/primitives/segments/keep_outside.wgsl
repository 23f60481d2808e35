// order[i] = i for the elements that are in no segment, given the sorted numbers of their segments.

#use lib/length

// The number that follows those of the segments, which start at 1.
#param after: u32
#read numbers: u32
#write order: u32

fn run(group: u32, lane: u32) {
    let index = group * WORKGROUP + lane;
    if index < item_count(order_len()) && (numbers_at(index) == 0u || numbers_at(index) == params.after) {
        order_set(index, index);
    }
}
