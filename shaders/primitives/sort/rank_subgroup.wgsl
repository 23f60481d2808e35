// Ranks a team's keys among those with the same digit, by ballots.
//
// A team is 32 lanes. A wider subgroup holds several teams, and narrower ones take turns at their
// team's counters. In each round the last lane with a digit adds to the counter for all that have it.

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

// The lanes of this round with the same digit, which is the lowest byte.
fn peers_of(slot: u32) -> u32 {
    var peers = 0xffffffffu >> (TEAM - round_width());
    #for bit in 0..8
    {
        let is_set = (slot & (1u << $bit)) != 0u;
        let ones = own_word(subgroupBallot(is_set));
        // In this form NVIDIA's compiler takes two instructions for a bit, and in others three or four.
        if is_set {
            peers &= ones;
        } else {
            peers &= ~ones;
        }
    }
    #end
    return peers;
}

// The slot with its rank added, if it is this lane's turn.
fn ranked(slot: u32, peers: u32, is_my_turn: bool) -> u32 {
    let own = subgroup.position % TEAM;
    let up_to_me = countOneBits(peers & (0xffffffffu >> (TEAM - 1u - own)));
    let last = firstLeadingBit(peers);
    var before = 0u;
    if is_my_turn && last == own {
        before = atomicAdd(&memory[slot], up_to_me);
    }
    // Waiting for the result here also keeps the rounds in order.
    before = subgroupShuffle(before, subgroup.position - own + last);
    return select(slot, slot + (before + up_to_me - 1u) * 0x10000u, is_my_turn);
}

// Each slot names its key's counter, and gains the key's rank in its upper half. It starts and ends with a barrier.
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
    slots[$k] = ranked(slots[$k], peers[$k], !is_narrow || my_turn == 0u);
    #end
    workgroupBarrier();
    for (var turn = 1u; turn < TEAM / 4u && turn * width < TEAM; turn++) {
        #for k in 0..SORT_KEYS
        slots[$k] = ranked(slots[$k], peers[$k], is_narrow && my_turn == turn);
        #end
        workgroupBarrier();
    }
}
