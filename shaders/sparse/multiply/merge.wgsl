// A row of A B as a merge of the rows of B that it adds up. Each of those is a "way", and has a cursor.
//
// A team calls the kernel's `work_on(row)`, and that calls `merge_row`. One member calls `take(a_entry, b_entry)` for
// each product, and all call `emit(position, column)` when an entry is complete. `merge_row` returns the row's length,
// or NOWHERE for a heavy row, which it may have begun: one with too many rows to merge, a long one, or too much work.

#use sparse/pattern m=a
#use sparse/pattern m=b

#param most_products: u32
#param long_row: u32

// Whether a row of B is so long that the rows which add it are heavy.
fn is_long(cursor: vec2u) -> bool { return cursor.y - cursor.x >= params.long_row; }

// Whether a row of the result with these ends is surely heavy, so that merging it again would be in vain.
fn is_too_long(first: u32, end: u32) -> bool { return end - first > params.most_products; }

fn head_of(cursor: vec2u) -> u32 {
    return select(NOWHERE, b_columns_at(min(cursor.x, b_entries() - 1u)), cursor.x < cursor.y);
}
