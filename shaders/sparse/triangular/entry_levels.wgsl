// For each entry, the lower of the levels of its row and its column. One invocation owns an entry.

#use sparse/pattern m=a

#read levels: u32
#write lower: u32

fn run(group: u32, lane: u32) {
    let entry = group * WORKGROUP + lane;
    if entry < a_entries() {
        lower_set(entry, min(levels_at(a_row_of(entry)), levels_at(a_columns_at(entry))));
    }
}
