// numbers[i] = the segment that holds element order[i], counting from 1. It is 0 before all the segments
// and `offsets_len()` after them. Whatever the offsets hold, a later element never gets a lower number.

#use lib/length
#use lib/partition_point name=offsets_up_to Needle=u32 precedes=offset_is_at_most

#read offsets: u32
#read order: u32
#write numbers: u32

fn offset_is_at_most(offset: u32, element: u32) -> bool { return offsets_at(offset) <= element; }

fn run(group: u32, lane: u32) {
    let index = group * WORKGROUP + lane;
    if index < item_count(order_len()) {
        numbers_set(index, offsets_up_to(offsets_len(), order_at(index)));
    }
}
