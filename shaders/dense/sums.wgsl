// `$count` real sums that travel together. Each workgroup leaves its own side by side in `partials`.

#use lib/workgroup_reduce name=workgroup_sums T=Sums combine=sums_add

alias Sums = array<Real, $count>;

fn sums_add(a: Sums, b: Sums) -> Sums {
    var result: Sums;
    #loop k in 0..$count
    result[$k] = real_add(a[$k], b[$k]);
    #end
    return result;
}
