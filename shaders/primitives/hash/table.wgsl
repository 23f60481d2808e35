// The layout of a hash table: open addressing with linear probing, at most half full.
//
// A slot is two words, a tag and a key. The tag alone says whether it is taken, so no key is reserved.

#use lib/scramble

// A tag is EMPTY, or the key's id plus 1, or CLAIMED plus an index into the keys that are being inserted.
// A claimed slot's key is read from that input, because one atomic word cannot publish another.
const EMPTY = 0u;
const CLAIMED = 0x80000000u;

const NO_SLOT = 0xffffffffu;

// The words of the state.
const KEY_COUNT = 0u;
const PAIR_COUNT = 1u;
const FAULT = 2u;

// The faults. Once there is one, all inserts are refused.
const CROWDED = 1u;
const FULL = 2u;

// These take the words in the table, and give the first word of a slot.
fn first_slot(key: u32, words: u32) -> u32 { return scramble(key) % (words / 2u) * 2u; }
fn next_slot(slot: u32, words: u32) -> u32 { return select(slot + 2u, 0u, slot + 2u == words); }
