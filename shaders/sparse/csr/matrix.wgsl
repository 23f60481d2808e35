// A matrix in compressed rows, each sorted by column.

#read offsets: u32
#read columns: u32
#read values: T

fn row_count() -> u32 {
    return offsets_len() - 1u;
}

// The first entry of a row, and one past its last. The clamp bounds loops whatever the offsets hold.
fn row_entries(row: u32) -> vec2u {
    return min(vec2u(offsets_at(row), offsets_at(row + 1u)), vec2u(values_len()));
}
