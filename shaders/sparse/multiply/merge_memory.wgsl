// `merge_row` with the cursors in an invocation's own memory, which holds more of them. Each entry of the result takes
// a step for each entry of A's row.

#use sparse/multiply/merge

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
        cursors[way] = cursor;
        heads[way] = head_of(cursor);
        column = min(column, heads[way]);
        products += cursor.y - cursor.x;
    }

    let longest = select(0u, min(params.most_products, MOST_STEPS / (ways + 1u)), products <= MOST_STEPS);
    var len = 0u;
    for (; len < longest && column != NOWHERE; len++) {
        var next = NOWHERE;
        for (var way = 0u; way < ways; way++) {
            var head = heads[way];
            if head == column {
                let cursor = cursors[way];
                take(first + way, cursor.x);
                cursors[way].x = cursor.x + 1u;
                head = head_of(cursor + vec2u(1u, 0u));
                heads[way] = head;
            }
            next = min(next, head);
        }
        emit(len, column);
        column = next;
    }
    return select(NOWHERE, len, column == NOWHERE);
}
