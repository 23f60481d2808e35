// Flags the entries in a region of the matrix. One invocation owns an entry.

#use sparse/pattern m=a
#use sparse/edit/region

#write flags: u32

fn run(group: u32, lane: u32) {
    let entry = group * WORKGROUP + lane;
    if entry < a_entries() {
        flags_set(entry, u32(is_in_region(a_row_of(entry), a_columns_at(entry))));
    }
}
