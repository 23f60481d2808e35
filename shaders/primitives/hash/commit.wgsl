// Gives each claimed slot its key and id, or empties it if the insert was refused. No older key's probes pass
// through a claimed slot, so that restores the table. One invocation owns one key.

#use primitives/hash/table

#read keys: u32
#read places: u32
// The running count of new keys.
#read added: u32
#read state: u32
#write slots: u32
#write keys_by_id: u32

fn run(group: u32, lane: u32) {
    let index = group * WORKGROUP + lane;
    if index >= keys_len() {
        return;
    }
    let earlier = select(added_at(max(index, 1u) - 1u), 0u, index == 0u);
    if added_at(index) == earlier {
        return;
    }
    let slot = places_at(index);
    if state_at(FAULT) != 0u {
        slots_set(slot, EMPTY);
        return;
    }
    let id = state_at(KEY_COUNT) - added_at(keys_len() - 1u) + earlier;
    slots_set(slot, id + 1u);
    slots_set(slot + 1u, keys_at(index));
    keys_by_id_set(id, keys_at(index));
}
