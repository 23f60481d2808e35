// Flags the first occurrence of each new key. One invocation owns one key.

#use primitives/hash/table

#read slots: u32
#read places: u32
#write is_new: u32

fn run(group: u32, lane: u32) {
    let index = group * WORKGROUP + lane;
    if index < places_len() {
        let slot = places_at(index);
        is_new_set(index, u32(slot != NO_SLOT && slots_at(slot) == CLAIMED + index));
    }
}
