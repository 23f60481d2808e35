// A size as a word: its logarithm to base 2 in sixteenths, plus LOG_OF_ONE. The word 0 stands for no size at all.

const LOG_OF_ONE = 0x100000u;
const OCTAVE = 16u;

fn signed_log(size: u32) -> i32 { return bitcast<i32>(size - LOG_OF_ONE); }
