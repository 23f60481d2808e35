// A book holds a canonical code for both directions. Shorter codes come first, and then lower symbols.

// By symbol:
//
// bits 0..5   the length of its code
// bits 5..32  the code
const CODES = 0u;
// The symbols in the order of their codes.
const ORDERED = ALPHABET;
// By length, from 0 to 31: the first LONGEST_CODE bits that start with no code up to that length, and how many
// codes those are.
const LIMITS = 2u * ALPHABET;
const COUNTS = LIMITS + 32u;

const_assert COUNTS + 32u == BOOK_WORDS;
