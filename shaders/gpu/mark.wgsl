// Adds one to a count, as the last dispatch of a pass. A pass that was aborted or refused leaves the count behind.

#write count: u32

fn run(group: u32, lane: u32) {
    count_set(0u, count_at(0u) + 1u);
}
