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
#read candidate_steps: vec4u
#read unused: u32
#read panel: vec4u
#write chosen: u32
#write steps: vec4u
#write found: u32

var<workgroup> offers: array<Step, WORKGROUP>;
// The highest bid to become the next step. A bid is `turn * WORKGROUP + (WORKGROUP - 1 - lane)`, so the lowest lane
// wins a turn. Any bid of a later turn is higher, so this is never reset.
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

// The first of a run of candidates that an earlier workgroup found to have a pivot in all 128 columns, if any did.
fn complete_run(item: u32, first: u32, end: u32) -> u32 {
    var first_complete = NONE;
    let offset = item * params.candidate_count;
    if candidates_len() != 0u && params.depth == 128u {
        for (var start = offset + first; start < offset + end; start += 128u) {
            first_complete = min(first_complete, select(NONE, start, candidates_at(start + 127u) != NONE));
        }
    }
    return first_complete;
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
    let complete = complete_run(item, first, end);
    if complete != NONE {
        count = 128u;
        if lane < count {
            known[lane] = Step(candidate_steps_at(2u * (complete + lane)), candidate_steps_at(2u * (complete + lane) + 1u));
            chosen_set(group * params.depth + lane, candidates_at(complete + lane));
        }
    }
    var turn = 0u;
    for (var start = first; start < end && count < params.depth; start += WORKGROUP) {
        workgroupBarrier();
        if lane < count {
            known_columns[lane] = lowest_bit(known[lane].bits);
        }
        workgroupBarrier();
        let row = candidate_row(item, start + lane);
        var own = Step();
        if row != NONE {
            own.bits = panel_at(panel_first_pack(item, row));
        }
        let steps_so_far = count;
        if !is_zero(own.bits) {
            for (var step = 0u; step < steps_so_far; step++) {
                own = plus_if(own, known[step], needs(own, step));
            }
        }
        // FXC takes a variable for varying once a loop like that has compared it, until it is set again.
        count = steps_so_far;
        while count < params.depth {
            turn++;
            if !is_zero(own.bits) {
                offers[lane] = own;
                atomicMax(&highest_bid, turn * WORKGROUP + (WORKGROUP - 1u - lane));
            }
            let bid = workgroupUniformLoad(&highest_bid);
            if bid / WORKGROUP != turn {
                break;
            }
            // The winner's row becomes zero, so it leaves its offer alone while the others read it.
            let winner = WORKGROUP - 1u - bid % WORKGROUP;
            if !is_zero(own.bits) {
                let next = Step(offers[winner].bits, offers[winner].mix | only_bit(count));
                if lane == winner {
                    known[count] = next;
                    chosen_set(group * params.depth + count, row);
                }
                own = plus_if(own, next, !is_zero(own.bits & only_lowest_bit(next.bits)));
            }
            count++;
        }
    }
    workgroupBarrier();
    if lane >= count && lane < params.depth {
        chosen_set(group * params.depth + lane, NONE);
    }
    if lane < count {
        steps_set(2u * (group * params.depth + lane), known[lane].bits);
        steps_set(2u * (group * params.depth + lane) + 1u, known[lane].mix);
    }
    if lane == 0u {
        found_set(group, count);
    }
}
