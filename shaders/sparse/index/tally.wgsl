// Counts how often each index occurs, from 0. One invocation counts one.

#read indices: u32
#atomic counts: u32

fn run(group: u32, lane: u32) {
    let at = group * WORKGROUP + lane;
    if at < indices_len() {
        atomicAdd(&counts_data[counts_index(indices_at(at))], 1u);
    }
}
