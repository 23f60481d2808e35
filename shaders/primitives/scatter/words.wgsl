// output[indices[i]] = values[i], where the index is in range. Of several words for one place, one stays whole.

#use lib/length

// Empty when each value is its own index plus 1.
#read values: u32
#read indices: u32
#atomic output: u32

fn run(group: u32, lane: u32) {
    let item = group * WORKGROUP + lane;
    if item < item_count(indices_len()) && indices_at(item) < output_len() {
        var value = item + 1u;
        if values_len() != 0u {
            value = values_at(item);
        }
        atomicStore(&output_data[output_index(indices_at(item))], value);
    }
}
