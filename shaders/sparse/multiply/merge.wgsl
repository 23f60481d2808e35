// A row of A B as a merge of the rows of B that it adds up, with a cursor for each.
//
// `merge_row` calls `take(a_entry, b_entry)` for each product, in the order of A's columns, and `emit(position, column)`
// when an entry is complete. It returns the row's length, or NOWHERE for a heavy row, which it may have begun:
// one with too many rows to merge, or too much work.

#use sparse/pattern m=a
#use sparse/pattern m=b

#param most_products: u32

fn head_of(cursor: vec2u) -> u32 {
    return select(NOWHERE, b_columns_at(min(cursor.x, b_entries() - 1u)), cursor.x < cursor.y);
}
