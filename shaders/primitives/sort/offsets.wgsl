// Turns each digit's counts into the number of keys with that digit in earlier blocks. One workgroup
// owns a digit, and leaves its total after all the counts.

#use lib/counting

#param blocks: u32
#write counts: u32

const RUN = 8u;

fn run(group: u32, lane: u32) {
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
        counts_set(params.groups * params.blocks + group, total);
    }
}
