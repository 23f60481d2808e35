// output[indices[i]] = values[i] for the one i that has claimed the place. An element is `parts` values of T,
// and one invocation moves one of them.

#param parts: u32
#read values: T
#read indices: u32
// i + 1, at each place that an index names.
#read claims: u32
#write output: T

fn run(group: u32, lane: u32) {
    let place = group * WORKGROUP + lane;
    if place < values_len() {
        let item = place / params.parts;
        let index = indices_at(item);
        if index < claims_len() && claims_at(index) == item + 1u {
            output_set(index * params.parts + place % params.parts, values_at(place));
        }
    }
}
