// For each entry of a matrix made of listed rows of A, the entry of A that it is. One invocation writes one.

#use sparse/offsets m=a
#use sparse/offsets m=taken

#read rows: u32
#write sources: u32

fn run(group: u32, lane: u32) {
    let entry = group * WORKGROUP + lane;
    if entry < sources_len() {
        let row = taken_row_of(entry);
        sources_set(entry, a_offsets_at(rows_at(row)) + entry - taken_offsets_at(row));
    }
}
