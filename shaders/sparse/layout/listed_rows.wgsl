// Some rows of a larger matrix in compressed rows. It is only stored into.

#use sparse/layout/entry

#read offsets: u32
// The larger matrix's number for each row.
#read rows: u32

fn slot_of(entry: Entry) -> u32 { return offsets_at(rows_at(entry.row)) + entry.position; }
