// Flags the indices that are not NOWHERE. One invocation owns one.

#use sparse/nowhere

#read indices: u32
#write flags: u32

fn run(group: u32, lane: u32) {
    let at = group * WORKGROUP + lane;
    if at < flags_len() {
        flags_set(at, u32(indices_at(at) != NOWHERE));
    }
}
