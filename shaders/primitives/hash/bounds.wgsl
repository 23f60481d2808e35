// Where each id's run ends in the sorted ids, which is where the next one's starts: ids leave no gaps.
// One invocation owns one pair.

#use lib/length

#read ids: u32
// The first stays 0.
#write offsets: u32

fn run(group: u32, lane: u32) {
    let index = group * WORKGROUP + lane;
    let count = item_count(ids_len());
    if index < count && (index + 1u == count || ids_at(index + 1u) != ids_at(index)) {
        offsets_set(ids_at(index) + 1u, index + 1u);
    }
}
