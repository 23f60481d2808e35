// Flags the inner entries of N in x = G b + N x, whose row and column have the same level. One invocation owns an entry.

#use sparse/pattern m=a
#use sparse/offsets m=from_b

#read levels: u32
#write flags: u32
// The terms that an entry stands for once the rows of the inner ones are substituted.
#write terms: u32

fn run(group: u32, lane: u32) {
    let entry = group * WORKGROUP + lane;
    if entry < a_entries() {
        let column = a_columns_at(entry);
        let is_inner = levels_at(a_row_of(entry)) == levels_at(column);
        flags_set(entry, u32(is_inner));
        terms_set(entry, select(1u, from_b_row_len(column) + a_row_len(column), is_inner));
    }
}
