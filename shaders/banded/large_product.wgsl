// result -= left * right, as banded/product does it but for blocks with many rows and columns, and never transposed.
//
// One workgroup owns one block of a result. Traffic: the result in and out, and the operands through the cache.

#use banded/lib/block_product
#use banded/lib/task

#param groups_per_task: u32
// Whether the result starts as the identity.
#param identity: u32
// An operand whose array is unused is read from the result's.
#read left: T
#read right: T
#write result: T

var<private> operands: array<Block, 2>;

fn left_entry(row: u32, k: u32) -> T {
    let at = place(operands[0], row, k);
    if left_len() == 0u {
        return result_at(at);
    }
    return left_at(at);
}

fn right_entry(k: u32, column: u32) -> T {
    let at = place(operands[1], k, column);
    if right_len() == 0u {
        return result_at(at);
    }
    return right_at(at);
}

fn run(group: u32, lane: u32) {
    let first = task_part(group / params.groups_per_task, 0u);
    let second = task_part(group / params.groups_per_task, 1u);
    let third = task_part(group / params.groups_per_task, 2u);
    let block = group % params.groups_per_task;
    if patch_corner(block, first.w, 0u).y >= third.w {
        return;
    }
    operands = array(block_of(first), block_of(second));
    let corner = patch_corner(block, first.w, lane);
    var sums = patch_of_product(corner, second.w);
    #loop c in 0..BLOCK_PATCH
    #loop r in 0..BLOCK_PATCH
    {
        let entry = corner + vec2u($r, $c) * SIDE;
        if entry.x < first.w && entry.y < third.w {
            let at = place(block_of(third), entry.x, entry.y);
            let unit = t_select(t_zero(), t_one(), entry.x == entry.y);
            result_set(at, t_sub(t_select(result_at(at), unit, params.identity != 0u), sums[$c][$r]));
        }
    }
    #end
    #end
}
