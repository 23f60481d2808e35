// Turns each stretch's count of a digit into the number of keys with that digit in earlier stretches. The digits' totals
// go in the last row. One workgroup owns a digit, or one invocation does when there are few stretches.

#use lib/counting

#param stretch: u32
#param stretches: u32
#param are_few: u32
#write counts: u32

const DIGITS = 256u;
const RUN = 8u;

fn place_of(stretch: u32, digit: u32) -> u32 { return stretch * params.stretch * DIGITS + digit; }

fn set_total(digit: u32, total: u32) { counts_set(counts_len() - 1u - DIGITS + digit, total); }

fn scan_alone(digit: u32) {
    var total = 0u;
    for (var stretch = 0u; stretch < params.stretches; stretch++) {
        let count = counts_at(place_of(stretch, digit));
        counts_set(place_of(stretch, digit), total);
        total += count;
    }
    set_total(digit, total);
}

fn run(group: u32, lane: u32) {
    const_assert WORKGROUP == DIGITS;
    if params.are_few != 0u {
        scan_alone(lane);
        return;
    }
    var total = 0u;
    for (var start = 0u; start < params.stretches; start += WORKGROUP * RUN) {
        let first = start + lane * RUN;
        var own: array<u32, RUN>;
        var sum = 0u;
        #for k in 0..8
        own[$k] = sum;
        sum += select(0u, counts_at(place_of(min(first + $k, params.stretches - 1u), group)), first + $k < params.stretches);
        #end
        let scanned = workgroup_scan(lane, sum);
        #for k in 0..8
        if first + $k < params.stretches {
            counts_set(place_of(first + $k, group), total + scanned.before + own[$k]);
        }
        #end
        total += scanned.total;
        workgroupBarrier();
    }
    if lane == 0u {
        set_total(group, total);
    }
}
