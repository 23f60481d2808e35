// What is left of a job's length at the start of a section. One invocation does it.

#param start: u32
#read length: u32
#write rest: u32

fn run(group: u32, lane: u32) {
    if lane == 0u {
        rest_set(0u, length_at(0u) - min(length_at(0u), params.start));
    }
}
