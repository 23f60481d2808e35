// The state of greedy colouring, in which vertices take turns in a scrambled order.
//
// A vertex whose earlier neighbours are all coloured takes the least colour that none of them has. It looks at a
// window of 32 colours in each round.

#use sparse/nowhere

// NOWHERE until a vertex is coloured.
#write colours: u32
// Three words for each uncoloured vertex:
// WINDOW  the first colour of its window
// TAKEN   a bit for each colour of the window that a neighbour has
// WAITS   1 if an earlier neighbour has no colour yet
#atomic notes: u32

const WINDOW = 0u;
const TAKEN = 1u;
const WAITS = 2u;

fn note_index(vertex: u32, note: u32) -> u32 { return notes_index(3u * vertex + note); }
