// A row of A B as a merge of the rows of B that it adds up, with a cursor for each in registers.
//
// `merge_row` calls `take(a_entry, b_entry)` for each product, in the order of A's columns, and `emit(position, column)`
// when an entry is complete. It returns the row's length, or NOWHERE for a heavy row, which it leaves alone: one with
// too many rows to merge, or too many products.

#use sparse/pattern m=a
#use sparse/pattern m=b

#param most_products: u32

fn head_of(cursor: vec2u) -> u32 {
    return select(NOWHERE, b_columns_at(min(cursor.x, b_entries() - 1u)), cursor.x < cursor.y);
}

fn merge_row(row: u32) -> u32 {
    let entries = a_row(row);
    var cursors: array<vec2u, MERGE_WAYS>;
    var heads: array<u32, MERGE_WAYS>;
    var products = 0u;
    #for k in 0..MERGE_WAYS
    cursors[$k] = select(vec2u(), b_row(a_columns_at(min(entries.x + $k, a_entries() - 1u))), entries.x + $k < entries.y);
    heads[$k] = head_of(cursors[$k]);
    products += cursors[$k].y - cursors[$k].x;
    #end
    if entries.y - entries.x > MERGE_WAYS || products > params.most_products {
        return NOWHERE;
    }

    var len = 0u;
    for (; len < products; len++) {
        var column = NOWHERE;
        #for k in 0..MERGE_WAYS
        column = min(column, heads[$k]);
        #end
        if column == NOWHERE {
            break;
        }
        #for k in 0..MERGE_WAYS
        if heads[$k] == column {
            take(entries.x + $k, cursors[$k].x);
            cursors[$k].x++;
            heads[$k] = head_of(cursors[$k]);
        }
        #end
        emit(len, column);
    }
    return len;
}
