// The places of the entries of the matrix `$m`, in compressed rows whose columns ascend.

#use sparse/nowhere
#use sparse/offsets m=$m
#use lib/partition_point name=$m_entries_before Needle=vec2u precedes=$m_is_before

#read $m_columns: u32

fn $m_entries() -> u32 { return $m_columns_len(); }

fn $m_is_before(position: u32, start_and_column: vec2u) -> bool {
    return $m_columns_at(start_and_column.x + position) < start_and_column.y;
}

// The first entry of the row that is not left of the column, or the row's end.
fn $m_seek(row: u32, column: u32) -> u32 {
    let entries = $m_row(row);
    return entries.x + $m_entries_before(entries.y - entries.x, vec2u(entries.x, column));
}

// The entry at a place, or NOWHERE.
fn $m_find(row: u32, column: u32) -> u32 {
    let entry = $m_seek(row, column);
    if entry < $m_offsets_at(row + 1u) && $m_columns_at(entry) == column {
        return entry;
    }
    return NOWHERE;
}
