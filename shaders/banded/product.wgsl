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

// The place of term `k` of a sum that starts at `start`. Those past the last repeat it.
fn term(start: u32, step: u32, k: u32, last: u32) -> u32 {
    return start + min(k, last) * step;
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
        let last = depth - 1u - start;
        var lefts: array<T, TERMS>;
        var rights: array<T, TERMS>;
        if left_len() == 0u {
            #for k in 0..TERMS
            lefts[$k] = result_at(term(place(a, entry.row, start), a.across, $k, last));
            #end
        } else {
            #for k in 0..TERMS
            lefts[$k] = left_at(term(place(a, entry.row, start), a.across, $k, last));
            #end
        }
        if right_len() == 0u {
            #for k in 0..TERMS
            rights[$k] = result_at(term(place(b, start, entry.column), b.down, $k, last));
            #end
        } else {
            #for k in 0..TERMS
            rights[$k] = right_at(term(place(b, start, entry.column), b.down, $k, last));
            #end
        }
        #loop k in 0..TERMS
        sum = t_fma(t_select(t_zero(), oriented(lefts[$k]), $k <= last), rights[$k], sum);
        #end
    }
    let unit = t_select(t_zero(), t_one(), entry.row == entry.column);
    result_set(at, t_sub(t_select(result_at(at), unit, params.identity != 0u), sum));
}
