// How many entries each row has past its width. One invocation owns a row.

#use sparse/offsets m=a

#param rows_per_width: u32
#read widths: u32
#write lengths: u32

fn run(group: u32, lane: u32) {
    let row = group * WORKGROUP + lane;
    if row < a_rows() {
        let len = a_row_len(row);
        lengths_set(row, len - min(len, widths_at(row / params.rows_per_width)));
    }
}
