// Puts the values of a sparse matrix at their positions, skipping those that belong to another array.
// One invocation owns one value. Traffic: each array once.

// The position of the destination's first element.
#param first: u32
#read positions: u32
#read values: T
#write destination: T

fn run(group: u32, lane: u32) {
    let index = group * WORKGROUP + lane;
    if index < values_len() {
        let at = positions_at(index) - params.first;
        if at < destination_len() {
            destination_set(at, values_at(index));
        }
    }
}
