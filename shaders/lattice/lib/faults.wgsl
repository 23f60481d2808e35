// Why a run cannot go on. `faults` has two words for each cause: the first step in which it arose, and its lowest place
// in that step. Both are stored complemented, so that `atomicMax` keeps the least and two zeros mean no fault.

#atomic faults: u32

// If several causes arise in one step, the host reports the one with the lowest number. Loops that were cut short come
// first, since they leave rubbish that can look like any other cause.
const LOOPS_CUT_SHORT = 0u;
const TOO_MANY_PARTICLES = 1u;
const TOO_MANY_SPECIES = 2u;
const POOL_FULL = 3u;
const TOO_MANY_FIRINGS = 4u;
const COUNT_TOO_LARGE = 5u;

fn report(cause: u32, step: u32, place: u32) {
    if atomicMax(&faults_data[faults_index(2u * cause)], ~step) <= ~step {
        atomicMax(&faults_data[faults_index(2u * cause + 1u)], ~place);
    }
}

// Once an invocation has made 65,535 loop turns in all, Mesa 22.3 ends every further loop after one turn. So this runs a
// loop of two turns, whose length the compiler cannot know, and reports a fault if it ends early.
fn check_loops(step: u32, place: u32) {
    var left = faults_len();
    var turns = 0u;
    while left > 0u {
        left >>= 2u;
        turns++;
    }
    if turns < 2u {
        report(LOOPS_CUT_SHORT, step, place);
    }
}
