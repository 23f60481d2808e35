// A slice of sliced ELL: 32 rows in ELL layout, with a width of their own.
//
// A narrow slice spans fewer than 65,535 columns. It holds each as an offset from its least column, two to a word:
// bits  0..16  the offset of an even row's entry, or NARROW_PADDING
// bits 16..32  that of the next row's entry

#use sparse/nowhere

const SLICE = 32u;
const WORD_RUN = SLICE / 2u;
const NARROW_PADDING = 0xffffu;

struct Slice {
    // These count runs of SLICE slots and of WORD_RUN words.
    first_slot: u32,
    first_word: u32,
    width: u32,
    // NOWHERE unless the slice is narrow.
    least_column: u32,
}
