// Ranks a team's keys among those with the same digit, through workgroup memory alone.
//
// A team is 16 lanes. For each of its keys in turn, a lane sets its own mark in the digit's counter, sees which other
// lanes did, and then trades the mark for a count of one. A counter is:
//
// bits  0..16  the team's keys with this digit in earlier turns
// bits 16..32  a mark for each lane whose key has this digit in this turn

const TEAM = 16u;

fn round_width() -> u32 {
    return TEAM;
}

// Each slot names its key's counter, and gains the key's rank in its upper half. It starts and ends with a barrier.
fn rank_keys(lane: u32) {
    let mark = 0x10000u << (lane % TEAM);
    // FXC miscompiles `(seen & (mark - 1u)) >> 16u`.
    let earlier_marks = mark - 0x10000u;
    workgroupBarrier();
    #for k in 0..SORT_KEYS
    {
        let counter = slots[$k];
        atomicAdd(&memory[counter], mark);
        workgroupBarrier();
        let seen = atomicLoad(&memory[counter]);
        slots[$k] |= ((seen & 0xffffu) + countOneBits(seen & earlier_marks)) << 16u;
        workgroupBarrier();
        atomicSub(&memory[counter], mark - 1u);
    }
    #end
    workgroupBarrier();
}
