// The last pair of each key stores its value, and clears its mark for the next insert.

#use primitives/hash/inserted

#read values: u32
#atomic latest: u32
#write values_by_id: u32

fn run(group: u32, lane: u32) {
    let index = group * WORKGROUP + lane;
    if was_inserted(index) {
        let id = id_of(index);
        if atomicLoad(&latest_data[latest_index(id)]) == index + 1u {
            values_by_id_set(id, values_at(index));
            atomicStore(&latest_data[latest_index(id)], 0u);
        }
    }
}
