// Where the rows of the matrix `$m` start. They never decrease, and no user can write to them.

#use lib/partition_point name=$m_rows_ended Needle=vec2u precedes=$m_row_ends_by

#read $m_offsets: u32

fn $m_rows() -> u32 { return $m_offsets_len() - 1u; }

// The first entry of a row, and one past its last.
fn $m_row(row: u32) -> vec2u { return vec2u($m_offsets_at(row), $m_offsets_at(row + 1u)); }

fn $m_row_len(row: u32) -> u32 { return $m_offsets_at(row + 1u) - $m_offsets_at(row); }

fn $m_row_ends_by(row: u32, first_and_entry: vec2u) -> bool {
    return $m_offsets_at(first_and_entry.x + row + 1u) <= first_and_entry.y;
}

// Steps by the mean length of a row usually end within a few rows of an entry's, which leaves little to search.
fn $m_row_of(entry: u32) -> u32 {
    const NEAR = 4u;
    let rows = $m_rows();
    let rows_an_entry = f32(rows) / f32(max($m_offsets_at(rows), 1u));
    var guess = u32(f32(entry) * rows_an_entry);
    #for step in 0..2
    guess = min(guess, rows);
    guess = u32(max(i32(guess) + i32(f32(i32(entry - $m_offsets_at(guess))) * rows_an_entry), 0));
    #end
    var first = min(guess - min(guess, NEAR), rows);
    var end = min(first + 2u * NEAR - 1u, rows);
    if entry < $m_offsets_at(first) || entry >= $m_offsets_at(end) {
        first = 0u;
        end = rows;
    }
    return first + $m_rows_ended(end - first, vec2u(first, entry));
}
