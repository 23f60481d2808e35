// The length of each listed row. One invocation writes one.

#use sparse/offsets m=a

#read rows: u32
#write lengths: u32

fn run(group: u32, lane: u32) {
    let index = group * WORKGROUP + lane;
    if index < rows_len() {
        lengths_set(index, a_row_len(rows_at(index)));
    }
}
