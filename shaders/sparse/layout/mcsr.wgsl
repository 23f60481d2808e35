// MCSR: the diagonal, and then the other entries in compressed rows.

#use sparse/layout/entry
#use sparse/offsets m=rest

#read columns: u32

fn slot_of(entry: Entry) -> u32 {
    let off_diagonal = rest_offsets_at(entry.row) + entry.position - u32(entry.column > entry.row);
    return select(off_diagonal, entry.row, entry.column == entry.row);
}

fn place_of(slot: u32) -> vec2u {
    return vec2u(select(rest_row_of(slot), slot, slot < rest_rows()), columns_at(slot));
}
