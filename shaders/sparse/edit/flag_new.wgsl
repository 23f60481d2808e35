// Flags the entries of B that A lacks. One invocation searches for one.

#use sparse/pattern m=a
#use sparse/pattern m=b

#write flags: u32

fn run(group: u32, lane: u32) {
    let entry = group * WORKGROUP + lane;
    if entry < b_entries() {
        flags_set(entry, u32(a_find(b_row_of(entry), b_columns_at(entry)) == NOWHERE));
    }
}
