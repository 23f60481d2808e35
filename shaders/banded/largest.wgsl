// Finds the size of a matrix's largest entry. One invocation reads VALUES entries. Traffic: the values once.

#use lib/size
#use banded/lib/state
#use lib/workgroup_reduce name=largest_key T=u32 combine=max

#read values: T

fn run(group: u32, lane: u32) {
    var key = 0u;
    #loop k in 0..VALUES
    key = max(key, key_of(size_of(values_at(min((group * VALUES + $k) * WORKGROUP + lane, values_len() - 1u)))));
    #end
    key = largest_key(lane, key);
    if lane == 0u {
        atomicMax(&state_data[state_index(LARGEST)], key);
    }
}
