// COO: a row and a column for each slot, in order of rows. It may hold only the last entries of each row.

#use sparse/layout/entry
#use lib/partition_point name=slots_up_to Needle=u32 precedes=is_in_rows_up_to

#read rows: u32
#read columns: u32

fn is_in_rows_up_to(slot: u32, row: u32) -> bool { return rows_at(slot) <= row; }

fn slot_of(entry: Entry) -> u32 {
    let end = slots_up_to(rows_len(), entry.row);
    let from_end = entry.row_len - entry.position;
    if from_end <= end && rows_at(end - from_end) == entry.row {
        return end - from_end;
    }
    return NOWHERE;
}

fn place_of(slot: u32) -> vec2u { return vec2u(rows_at(slot), columns_at(slot)); }
