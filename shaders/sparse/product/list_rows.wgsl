// Lists the rows that have entries, for `csr_uneven`. One invocation owns a row.

#use sparse/offsets m=a

#read ends: u32
#read ranks: u32
#write filled_rows: u32

fn run(group: u32, lane: u32) {
    let row = group * WORKGROUP + lane;
    if row < a_rows() && a_row_len(row) > 0u {
        let last = a_offsets_at(row + 1u) - 1u;
        filled_rows_set(ranks_at(last / 32u) + countOneBits(ends_at(last / 32u) & ((1u << (last % 32u)) - 1u)), row);
    }
}
