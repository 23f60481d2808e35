// Adds up the workgroups' shares of `$count` sums.

#use dense/read_sums count=$count

#write totals: Real

fn run(group: u32, lane: u32) {
    let sums = read_sums(lane);
    if lane == 0u {
        #for k in 0..$count
        totals_set($k, sums[$k]);
        #end
    }
}
