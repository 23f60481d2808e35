// A norm sums the squares of small, medium and large values apart (Blue's method), each range scaled
// by a power of two so that 2^31 squares neither overflow nor underflow.

const SMALL = 0u;
const MEDIUM = 1u;
const LARGE = 2u;

const LARGEST_MEDIUM_EXPONENT = real_BIAS / 3;
const SCALING_EXPONENT = real_BIAS * 2 / 3 + 2;
