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
    var peers = 0xffffffffu >> (TEAM - round_width());
    #for bit in 0..8
    {
        let is_set = (digit & (1u << $bit)) != 0u;
        let votes = own_word(subgroupBallot(is_set));
        peers &= select(~votes, votes, is_set);
    }
    #end
    return peers;
}

// Adds each key's rank, from bit 8 up, to its digit in `slots`. It starts and ends with a barrier.
fn rank_keys(lane: u32) {
    if lane == 0u {
        uniform_width = round_width();
    }
    let width = workgroupUniformLoad(&uniform_width);
    let own = subgroup.position % TEAM;
    var peers: array<u32, SORT_KEYS>;
    #for k in 0..SORT_KEYS
    peers[$k] = peers_of(slots[$k]);
    #end
    for (var turn = 0u; turn < TEAM / 4u && turn * width < TEAM; turn++) {
        let is_my_turn = lane % TEAM / round_width() == turn;
        #for k in 0..SORT_KEYS
        {
            let earlier = countOneBits(peers[$k] & ((1u << own) - 1u));
            var before = 0u;
            if is_my_turn && earlier == 0u {
                before = atomicAdd(&counters[lane / TEAM * DIGITS + slots[$k]], countOneBits(peers[$k]));
            }
            // Waiting for the result here also keeps the rounds in order.
            before = subgroupShuffle(before, subgroup.position - own + firstTrailingBit(peers[$k]));
            slots[$k] |= select(0u, (before + earlier) << 8u, is_my_turn);
        }
        #end
        workgroupBarrier();
    }
}
