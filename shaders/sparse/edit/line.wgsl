// The entry at each place along a row, a column or the diagonal, or NOWHERE. One invocation searches one row.

#use sparse/pattern m=a

#param first_row: u32
#param first_column: u32
#param row_step: u32
#param column_step: u32
#write entries: u32

fn run(group: u32, lane: u32) {
    let index = group * WORKGROUP + lane;
    if index < entries_len() {
        let row = params.first_row + index * params.row_step;
        entries_set(index, a_find(row, params.first_column + index * params.column_step));
    }
}
