// Finds the first entry whose column is not greater than the one before it in its row. One invocation checks one.

#use sparse/pattern m=a
#use sparse/index/fault

fn run(group: u32, lane: u32) {
    let entry = group * WORKGROUP + lane;
    if entry == 0u || entry >= a_entries() || a_columns_at(entry) > a_columns_at(entry - 1u) {
        return;
    }
    if a_offsets_at(a_row_of(entry)) != entry {
        report_fault(entry);
    }
}
