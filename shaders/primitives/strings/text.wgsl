// The bytes of all strings, in the slot U, and the substrings of them that are sorted.
//
// A substring is a whole string or a chunk of one. It lies within `bytes`, and is held as a vec4u:
//
// x  its first four bytes, as a number that has their order
// y  its start
// z  its length
// w  its index

#read bytes: U

// Four bytes from any position in the view, the first one lowest. Those past its end are rubbish.
fn word_at(position: u32) -> u32 {
    let byte = params.bytes_base + position;
    let last = (params.bytes_base + bytes_len() - 1u) / 4u;
    let shift = 8u * (byte % 4u);
    return (bytes_word(byte / 4u) >> shift) | ((bytes_word(min(byte / 4u + 1u, last)) << 1u) << (31u - shift));
}

// Orders words as their bytes are ordered, with zeros for all but the first `kept` bytes, of which there is at least one.
fn leading(word: u32, kept: u32) -> u32 {
    let swapped = (word << 24u) | ((word & 0xff00u) << 8u) | ((word >> 8u) & 0xff00u) | (word >> 24u);
    return swapped & (0xffffffffu << (32u - 8u * min(kept, 4u)));
}
