// Flags the first of each run of triplets at one place, and the end of the list. One invocation writes one flag.

#read rows: u32
#read columns: u32
#write flags: u32

fn run(group: u32, lane: u32) {
    let index = group * WORKGROUP + lane;
    if index >= flags_len() {
        return;
    }
    let repeats = index > 0u && index < rows_len()
        && rows_at(index) == rows_at(index - 1u) && columns_at(index) == columns_at(index - 1u);
    flags_set(index, u32(!repeats));
}
