// Where the names of chunks are kept.
//
// A string is cut from its start into whole chunks of 2^bits bytes. No two of one size start in the same aligned
// block of that size, so the block's number is the chunk's slot. Each size has a range of the array to itself.

fn name_index(position: u32, bits: u32) -> u32 {
    return (bytes_len() >> bits) + (position >> bits);
}
