// `merge_row` with the cursors in registers. Each entry of the result takes a step for every way, used or not.

#use sparse/multiply/merge
#use sparse/multiply/solo

fn merge_row(row: u32) -> u32 {
    let entries = a_row(row);
    var cursors: array<vec2u, MERGE_WAYS>;
    var heads: array<u32, MERGE_WAYS>;
    var products = 0u;
    var has_long = false;
    #for k in 0..MERGE_WAYS
    cursors[$k] = select(vec2u(), b_row(a_columns_at(min(entries.x + $k, a_entries() - 1u))), entries.x + $k < entries.y);
    heads[$k] = head_of(cursors[$k]);
    products += cursors[$k].y - cursors[$k].x;
    has_long |= is_long(cursors[$k]);
    #end
    if entries.y - entries.x > MERGE_WAYS || has_long || products > params.most_products {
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
        #loop k in 0..MERGE_WAYS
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
