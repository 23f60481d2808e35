// output = input, as integers of another width. One invocation writes one word. Traffic: each array once.

// The parts of an input element and the words of an output element: one or two each, with the low one first.
#param parts: u32
#param words: u32
// The top bit of a part, or 0 if the input is unsigned.
#param sign_bit: u32
#read input: T
#write output: u32

fn run(group: u32, lane: u32) {
    let index = group * WORKGROUP + lane;
    if index < output_len() {
        let element = index >> (params.words - 1u);
        let word = index & (params.words - 1u);
        let part = t_to_bits(input_at(element * params.parts + min(word, params.parts - 1u))).x;
        let sign = select(0u, 0xffffffffu, (part & params.sign_bit) != 0u);
        let extended = part | (sign & ~(params.sign_bit - 1u));
        output_set(index, select(sign, extended, word < params.parts));
    }
}
