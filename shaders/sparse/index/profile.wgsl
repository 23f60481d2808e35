// What the host needs to know of a pattern. One invocation looks at one row.

#use sparse/pattern m=a

#param width: u32
// These start as zeros, and only rise:
// word 0  the length of the longest row
// word 1  1 if some row is empty
// word 2  the complement of the first row that lacks its diagonal entry
#atomic facts: u32

fn raise(fact: u32, value: u32) {
    if value > atomicLoad(&facts_data[facts_index(fact)]) {
        atomicMax(&facts_data[facts_index(fact)], value);
    }
}

fn run(group: u32, lane: u32) {
    let row = group * WORKGROUP + lane;
    if row >= a_rows() {
        return;
    }
    let len = a_row_len(row);
    raise(select(0u, 1u, len == 0u), max(len, 1u));
    if row < params.width && a_find(row, row) == NOWHERE {
        raise(2u, ~row);
    }
}
