// The state of a search for roots is a key for each vertex, and the greatest key nearby wins:
// bits  0..24  a scrambled number, which breaks ties
// bits 24..30  how many rows depend on the vertex, up to 63, if that counts
// bits 30..32  COVERED, UNDECIDED or ROOT
//
// Two neighbours with equal keys both become roots, which does no harm.

const STATE_SHIFT = 30u;
const COVERED = 0u;
const UNDECIDED = 1u;
const ROOT = 2u;

fn state_of(key: u32) -> u32 { return key >> STATE_SHIFT; }
