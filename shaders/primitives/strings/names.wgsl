// Names each chunk of a level by the place of the first equal one in their sorted list. One invocation owns one chunk.

#use primitives/strings/compare access=write

#read sorted: T

fn run(group: u32, lane: u32) {
    let index = group * WORKGROUP + lane;
    if index >= sorted_len() || sorted_at(index).z == 0u {
        return;
    }
    let chunk = sorted_at(index);
    var low = 0u;
    var high = index;
    // Most chunks differ from the one before, so that is tried first.
    var middle = index - 1u;
    while low < high {
        if before(sorted_at(middle), chunk) {
            low = middle + 1u;
        } else {
            high = middle;
        }
        middle = low + (high - low) / 2u;
    }
    names_set(name_index(chunk.y, params.first_bits + params.levels * params.step_bits), low);
}
