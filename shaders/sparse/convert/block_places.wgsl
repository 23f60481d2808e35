// The place, counted in blocks, of each listed entry. One invocation owns one.

#use sparse/pattern m=a

#param side: u32
#read entries: u32
#write rows: u32
#write columns: u32

fn run(group: u32, lane: u32) {
    let index = group * WORKGROUP + lane;
    if index < entries_len() {
        rows_set(index, a_row_of(entries_at(index)) / params.side);
        columns_set(index, a_columns_at(entries_at(index)) / params.side);
    }
}
