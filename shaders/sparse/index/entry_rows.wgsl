// The row of each entry. One invocation makes one binary search.

#use sparse/offsets m=a

#write rows: u32

fn run(group: u32, lane: u32) {
    let entry = group * WORKGROUP + lane;
    if entry < rows_len() {
        rows_set(entry, a_row_of(entry));
    }
}
