// Flips the sign bit, which ends each element, of complex numbers held as words. One invocation owns an element.

#param element_words: u32
#write words: u32

fn run(group: u32, lane: u32) {
    let last = (group * WORKGROUP + lane + 1u) * params.element_words - 1u;
    if last < words_len() {
        words_set(last, words_at(last) ^ 0x80000000u);
    }
}
