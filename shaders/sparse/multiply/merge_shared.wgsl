// `merge_row` without subgroups: the cursors are in an invocation's own memory. Each entry of the result takes
// a step for each entry of A's row.

#use sparse/multiply/merge
#use sparse/multiply/solo

// The most steps for a row, for the sake of Mesa's loop budget.
const MOST_STEPS = 12000u;

fn merge_row(row: u32) -> u32 {
    let first = a_offsets_at(row);
    let ways = a_row_len(row);
    if ways > MERGE_WAYS {
        return NOWHERE;
    }
    var cursors: array<vec2u, MERGE_WAYS>;
    var heads: array<u32, MERGE_WAYS>;
    var column = NOWHERE;
    var products = 0u;
    for (var way = 0u; way < ways; way++) {
        let cursor = b_row(a_columns_at(first + way));
        if is_long(cursor) {
            return NOWHERE;
        }
        cursors[way] = cursor;
        heads[way] = head_of(cursor);
        column = min(column, heads[way]);
        products += cursor.y - cursor.x;
    }

    let longest = select(0u, min(params.most_products, MOST_STEPS / (ways + 1u)), products <= MOST_STEPS);
    var len = 0u;
    for (; len < longest && column != NOWHERE; len++) {
        var next = NOWHERE;
        // The loads of a batch of ways are in flight together, since none is used before all are issued.
        for (var base = 0u; base < ways; base += MERGE_BATCH) {
            var batch_heads: array<u32, MERGE_BATCH>;
            var batch_cursors: array<vec2u, MERGE_BATCH>;
            #for k in 0..MERGE_BATCH
            batch_heads[$k] = select(NOWHERE, heads[base + $k], base + $k < ways);
            batch_cursors[$k] = vec2u();
            #end
            #for k in 0..MERGE_BATCH
            if batch_heads[$k] == column {
                batch_cursors[$k] = cursors[base + $k];
            }
            #end
            #loop k in 0..MERGE_BATCH
            if batch_cursors[$k].y != 0u {
                take(first + base + $k, batch_cursors[$k].x);
                batch_heads[$k] = head_of(batch_cursors[$k] + vec2u(1u, 0u));
            }
            #end
            #for k in 0..MERGE_BATCH
            if batch_cursors[$k].y != 0u {
                cursors[base + $k].x = batch_cursors[$k].x + 1u;
                heads[base + $k] = batch_heads[$k];
            }
            next = min(next, batch_heads[$k]);
            #end
        }
        emit(len, column);
        column = next;
    }
    return select(NOWHERE, len, column == NOWHERE);
}
