// How far the reading of a block has come. Its tables and codes can only be read in order, which takes more steps than
// one launch may. `Cursor` in src/compress/bzip2/unpack/cursor.rs has the same fields and phases.

const SELECTORS = 0u;
const LENGTHS = 1u;
const SYMBOLS = 2u;
const DONE = 3u;
const BAD_SELECTOR = 4u;
const BAD_LENGTH = 5u;
const BAD_CODE = 6u;
const NO_END = 7u;

struct Cursor {
    phase: u32,
    bit: u32,
    // Reading stops once it has passed this bit.
    end: u32,
    // The selectors, lengths or symbols that have been read.
    count: u32,
    // While reading selectors: the tables in move-to-front order, four bits each, with the front one lowest.
    // While reading lengths: the current length.
    held: u32,
    alphabet: u32,
    tables: u32,
    selectors: u32,
    // Each group has a word in `groups`:
    //
    // bits 0..3   its table
    // bits 3..32  the bit of the input where it starts, once that has been found
    first_group: u32,
}
