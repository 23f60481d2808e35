// result -= left * right for small dense blocks. Transposed, `right` and `result` change places.
// An operand whose array is unused is read from the result's.
//
// One invocation owns one entry. Traffic: each block once, and the operands again through the cache.

#use banded/lib/entries
#use banded/lib/orientation

// Whether the result starts as the identity.
#param identity: u32
#read left: T
#read right: T
#write result: T

fn left_entry(at: u32) -> T {
    if left_len() == 0u {
        return result_at(at);
    }
    return left_at(at);
}

fn right_entry(at: u32) -> T {
    if right_len() == 0u {
        return result_at(at);
    }
    return right_at(at);
}

fn run(group: u32, lane: u32) {
    let entry = entry_for(group, lane);
    if entry.task >= params.task_count {
        return;
    }
    let first = task_part(entry.task, 0u);
    let second = task_part(entry.task, 1u);
    let third = task_part(entry.task, 2u);
    let a = block_of(select(first, first.xzyw, is_transposed()));
    let b = block_of(select(second, third, is_transposed()));
    let at = place(block_of(select(third, second, is_transposed())), entry.row, entry.column);
    let depth = select(second.w, first.w, is_transposed());
    if entry.row >= select(first.w, second.w, is_transposed()) || entry.column >= third.w {
        return;
    }
    var sum = t_zero();
    for (var start = 0u; start < depth; start += TERMS) {
        #for k in 0..TERMS
        {
            let inner = min(start + $k, depth - 1u);
            let factor = oriented(left_entry(place(a, entry.row, inner)));
            sum = t_select(sum, t_fma(factor, right_entry(place(b, inner, entry.column)), sum), start + $k < depth);
        }
        #end
    }
    let unit = t_select(t_zero(), t_one(), entry.row == entry.column);
    result_set(at, t_sub(t_select(result_at(at), unit, params.identity != 0u), sum));
}
