// How many elements of a section were kept and how many were not, from the count in `lengths[0]`. One invocation does it.

#use lib/length

#param capacity: u32
// The first elements, which belong to the section before and are always kept.
#param overlap: u32
#write lengths: u32

fn run(group: u32, lane: u32) {
    if lane == 0u {
        let kept = lengths_at(0u);
        lengths_set(0u, kept - min(kept, params.overlap));
        lengths_set(1u, item_count(params.capacity) - kept);
    }
}
