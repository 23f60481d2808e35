// Ranks a team's keys among those with the same digit, by ballots.
//
// A team is 32 lanes. A wider subgroup holds several teams, and narrower ones take turns at their
// team's counters. In each round the first lane with a digit adds to the counter for all that have it.

#use lib/subgroup

const TEAM = 32u;

var<workgroup> uniform_width: u32;

// The lanes that hold consecutive keys in one round.
fn round_width() -> u32 {
    return min(subgroup.width, TEAM);
}

fn own_word(ballot: vec4u) -> u32 {
    if subgroup.width <= TEAM {
        return ballot.x;
    }
    return ballot[subgroup.position / TEAM];
}

// The lanes of this round with the same digit.
fn peers_of(digit: u32) -> u32 {
    var others = 0u;
    #for bit in 0..8
    {
        let is_set = (digit & (1u << $bit)) != 0u;
        others |= own_word(subgroupBallot(is_set)) ^ select(0u, 0xffffffffu, is_set);
    }
    #end
    return ~others & (0xffffffffu >> (TEAM - round_width()));
}

// The slot with its rank added, if it is this lane's turn.
fn ranked(lane: u32, slot: u32, peers: u32, is_my_turn: bool) -> u32 {
    let own = subgroup.position % TEAM;
    let earlier = countOneBits(peers & ((1u << own) - 1u));
    var before = 0u;
    if is_my_turn && earlier == 0u {
        before = atomicAdd(&memory[lane / TEAM * DIGITS + slot], countOneBits(peers));
    }
    // Waiting for the result here also keeps the rounds in order.
    before = subgroupShuffle(before, subgroup.position - own + firstTrailingBit(peers));
    return select(slot, slot + (before + earlier) * DIGITS, is_my_turn);
}

// Adds each key's rank, from bit 8 up, to its digit in `slots`. It starts and ends with a barrier.
fn rank_keys(lane: u32) {
    if lane == 0u {
        uniform_width = round_width();
    }
    let width = workgroupUniformLoad(&uniform_width);
    let is_narrow = subgroup.width < TEAM;
    let my_turn = lane % TEAM / round_width();
    var peers: array<u32, SORT_KEYS>;
    // The first turn stands outside the loop, so that a compiler for wide subgroups can drop the rest.
    #for k in 0..SORT_KEYS
    peers[$k] = peers_of(slots[$k]);
    slots[$k] = ranked(lane, slots[$k], peers[$k], !is_narrow || my_turn == 0u);
    #end
    workgroupBarrier();
    for (var turn = 1u; turn < TEAM / 4u && turn * width < TEAM; turn++) {
        #for k in 0..SORT_KEYS
        slots[$k] = ranked(lane, slots[$k], peers[$k], is_narrow && my_turn == turn);
        #end
        workgroupBarrier();
    }
}
