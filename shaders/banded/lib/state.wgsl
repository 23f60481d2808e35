// What a factorisation learns about its matrix. It starts as zeros.

#atomic state: u32

// The key of the largest entry's size.
const LARGEST = 0u;
const BOOSTED_PIVOTS = 1u;
// The first row whose pivot is unusable, with its bits inverted so that 0 means none and `atomicMax` keeps the first.
const FAILED_ROW = 2u;

fn report_failure(row: u32) {
    atomicMax(&state_data[state_index(FAILED_ROW)], ~row);
}
