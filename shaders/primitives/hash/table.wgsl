// The layout of a hash table: open addressing with linear probing, at most half full.
//
// A slot is two words, a tag and a key. The tag alone says whether it is taken, so no key is reserved.

#use lib/scramble

// A tag is one of:
//
// EMPTY        the slot is free
// id + 1       the slot holds a key with this id
// CLAIMED + i  an insert in progress has claimed the slot for its i-th key
//
// A claimed slot's key is read from the insert's input. The slot's own second word won't do: atomics are relaxed, so
// another invocation may see the tag before it sees that word.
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
