// Finds the last pair of each key.

#use primitives/hash/inserted

// By id: 0 between inserts, and then the last index plus 1.
#atomic latest: u32

fn run(group: u32, lane: u32) {
    // Going backward lets most repeats of a key see that they have lost, and skip the write.
    let index = places_len() - 1u - (group * WORKGROUP + lane);
    if was_inserted(index) {
        let word = latest_index(id_of(index));
        if atomicLoad(&latest_data[word]) <= index {
            atomicMax(&latest_data[word], index + 1u);
        }
    }
}
