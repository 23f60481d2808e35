// Turns each digit's counts into the number of keys with that digit in earlier blocks. The digits' totals
// go after all the counts. One workgroup owns a digit, or one invocation does when there are few blocks.

#use lib/counting

#param blocks: u32
#write counts: u32

const DIGITS = 256u;
const RUN = 8u;

fn scan_alone(digit: u32) {
    var total = 0u;
    for (var index = digit * params.blocks; index < (digit + 1u) * params.blocks; index++) {
        let count = counts_at(index);
        counts_set(index, total);
        total += count;
    }
    counts_set(DIGITS * params.blocks + digit, total);
}

fn run(group: u32, lane: u32) {
    const_assert WORKGROUP == DIGITS;
    if params.groups == 1u {
        scan_alone(lane);
        return;
    }
    let row = group * params.blocks;
    var total = 0u;
    for (var start = 0u; start < params.blocks; start += WORKGROUP * RUN) {
        let first = start + lane * RUN;
        var own: array<u32, RUN>;
        var sum = 0u;
        #for k in 0..8
        own[$k] = sum;
        sum += select(0u, counts_at(row + min(first + $k, params.blocks - 1u)), first + $k < params.blocks);
        #end
        let scanned = workgroup_scan(lane, sum);
        #for k in 0..8
        if first + $k < params.blocks {
            counts_set(row + first + $k, total + scanned.before + own[$k]);
        }
        #end
        total += scanned.total;
        workgroupBarrier();
    }
    if lane == 0u {
        counts_set(DIGITS * params.blocks + group, total);
    }
}
