// The second half of a sum: one workgroup adds up all the shares, for lane 0.

#use dense/sums count=$count
#use lib/fold Total=Sums

#read partials: Real

fn accumulate(before: Sums, share: u32) -> Sums {
    var sums: Sums;
    if share < partials_len() / $count {
        #for k in 0..$count
        sums[$k] = partials_at(share * $count + $k);
        #end
    }
    return sums_add(before, sums);
}

fn read_sums(lane: u32) -> Sums {
    return workgroup_sums(lane, fold(0u, lane, partials_len() / $count, Sums()));
}
