// The first half of a sum: a workgroup's share.

#use dense/sums count=$count

#write partials: Real

fn write_sums(group: u32, lane: u32, own: Sums) {
    let sums = workgroup_sums(lane, own);
    if lane == 0u {
        #for k in 0..$count
        partials_set(group * $count + $k, sums[$k]);
        #end
    }
}
