// A one-to-one hash of a word, in which each bit affects all the others. The constants are MurmurHash3's.

fn scramble(word: u32) -> u32 {
    let once = (word ^ (word >> 16u)) * 0x85ebca6bu;
    let twice = (once ^ (once >> 13u)) * 0xc2b2ae35u;
    return twice ^ (twice >> 16u);
}
