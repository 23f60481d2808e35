// output = first, first + 1, and so on. One invocation writes one word.

#param first: u32
#write output: u32

fn run(group: u32, lane: u32) {
    let index = group * WORKGROUP + lane;
    if index < output_len() {
        output_set(index, params.first + index);
    }
}
