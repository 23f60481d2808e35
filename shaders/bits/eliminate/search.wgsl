// Chooses the first rows that span a panel, among each workgroup's candidates.
//
// The candidates are a range of the rows that have no pivot yet, or the rows that an earlier launch chose. They are
// taken one for each invocation and reduced by the steps so far. While any is not zero, the first such becomes the
// next step. A dense panel is spanned by its first few rows, and the rest are never read.

#use bits/eliminate/steps
#use bits/block x=panel

#param rows: u32
#param first_row: u32
#param candidate_count: u32
// The rows that a workgroup can choose.
#param depth: u32
#read candidates: u32
#read unused: u32
#read panel: vec4u
#write chosen: u32
#write steps: vec4u
#write found: u32

const NEAR = 3u;

var<workgroup> offers: array<Step, WORKGROUP>;
// The highest bid so far. A later turn outbids an earlier one, and then a lower lane a higher, so it is never reset.
var<workgroup> highest_bid: atomic<u32>;

fn candidate_row(item: u32, index: u32) -> u32 {
    if index >= params.candidate_count {
        return NONE;
    }
    if candidates_len() != 0u {
        return candidates_at(item * params.candidate_count + index);
    }
    return select(NONE, params.first_row + index, unused_at(item * params.rows + params.first_row + index) != 0u);
}

fn run(group: u32, lane: u32) {
    let groups_each = (params.candidate_count + BITS_CANDIDATES - 1u) / BITS_CANDIDATES;
    let item = group / groups_each;
    let first = group % groups_each * BITS_CANDIDATES;
    let end = min(first + BITS_CANDIDATES, params.candidate_count);
    if lane == 0u {
        atomicStore(&highest_bid, 0u);
    }
    var count = 0u;
    var turn = 0u;
    for (var start = first; start < end && count < params.depth; start += WORKGROUP) {
        workgroupBarrier();
        let row = candidate_row(item, start + lane);
        var own = Step();
        if row != NONE {
            own.bits = panel_at(panel_first_pack(item, row));
        }
        if !is_zero(own.bits) {
            for (var step = 0u; step < count; step++) {
                own = plus_if(own, known[step], needs(own, step));
            }
        }
        // Bids queue up, so while the winners come close together, only the lanes just after the last one bid.
        var bidders = NEAR;
        var last_winner = 0u;
        while count < params.depth {
            turn++;
            if !is_zero(own.bits) && lane < bidders {
                offers[lane] = own;
                atomicMax(&highest_bid, turn * WORKGROUP + (WORKGROUP - 1u - lane));
            }
            let bid = workgroupUniformLoad(&highest_bid);
            if bid / WORKGROUP != turn {
                if bidders >= WORKGROUP {
                    break;
                }
                bidders = WORKGROUP;
                continue;
            }
            // The winner's row becomes zero, so it leaves its offer alone while the others read it.
            let winner = WORKGROUP - 1u - bid % WORKGROUP;
            if !is_zero(own.bits) {
                let next = Step(offers[winner].bits, offers[winner].mix | only_bit(count));
                if lane == winner {
                    remember(count, next);
                    chosen_set(group * params.depth + count, row);
                }
                own = plus_if(own, next, has_bit(own.bits, lowest_bit(next.bits)));
            }
            bidders = select(WORKGROUP, winner + 1u + NEAR, winner <= last_winner + NEAR);
            last_winner = winner;
            count++;
        }
    }
    workgroupBarrier();
    if lane >= count && lane < params.depth {
        chosen_set(group * params.depth + lane, NONE);
    }
    if groups_each == 1u {
        if lane < count {
            steps_set(2u * (item * params.depth + lane), known[lane].bits);
            steps_set(2u * (item * params.depth + lane) + 1u, known[lane].mix);
        }
        if lane == 0u {
            found_set(item, count);
        }
    }
}
