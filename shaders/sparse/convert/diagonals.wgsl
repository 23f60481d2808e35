// Flags the diagonals that hold an entry, from the bottom left corner on. One invocation looks at one entry.

#use sparse/pattern m=a

#atomic flags: u32

fn run(group: u32, lane: u32) {
    let entry = group * WORKGROUP + lane;
    if entry >= a_entries() {
        return;
    }
    let index = flags_index(a_columns_at(entry) + a_rows() - 1u - a_row_of(entry));
    if atomicLoad(&flags_data[index]) == 0u {
        atomicStore(&flags_data[index], 1u);
    }
}
