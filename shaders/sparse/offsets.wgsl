// Where the rows of the matrix `$m` start. They never decrease, and no user can write to them.

#use lib/partition_point name=$m_rows_ended Needle=u32 precedes=$m_row_ends_by

#read $m_offsets: u32

fn $m_rows() -> u32 { return $m_offsets_len() - 1u; }

// The first entry of a row, and one past its last.
fn $m_row(row: u32) -> vec2u { return vec2u($m_offsets_at(row), $m_offsets_at(row + 1u)); }

fn $m_row_len(row: u32) -> u32 { return $m_offsets_at(row + 1u) - $m_offsets_at(row); }

fn $m_row_ends_by(row: u32, entry: u32) -> bool { return $m_offsets_at(row + 1u) <= entry; }

fn $m_row_of(entry: u32) -> u32 { return $m_rows_ended($m_rows(), entry); }
