// Adds each pair, as an id and a value, after those that a multi-value table held.

#use primitives/hash/inserted

#read values: u32
#write stored_ids: u32
#write stored_values: u32

fn run(group: u32, lane: u32) {
    let index = group * WORKGROUP + lane;
    if was_inserted(index) {
        let place = state_at(PAIR_COUNT) - places_len() + index;
        stored_ids_set(place, id_of(index));
        stored_values_set(place, values_at(index));
    }
}
