// The update that follows a packed panel. One workgroup owns one block of one matrix's window.
// Traffic: the window, in and out, and the panel through the cache.

#use banded/factor/packed access=read
#use banded/lib/block_product
#use banded/lib/square

#param groups_per_task: u32
// Whether the last matrix goes first. Its window is the likeliest to be in the cache from the update before.
#param backward: u32
#write factors: T

var<private> task: u32;

fn left_entry(slot: u32, k: u32) -> T { return panels_at(panel_at(task, LEFT, slot, k)); }
fn right_entry(k: u32, slot: u32) -> T { return panels_at(panel_at(task, RIGHT, slot, k)); }

fn run(group: u32, lane: u32) {
    let turn = group / params.groups_per_task;
    let own = select(turn, params.task_count - 1u - turn, params.backward != 0u);
    let size = vec2u(lines_at(line_count_at(own, LEFT)), lines_at(line_count_at(own, RIGHT)));
    let block = group % params.groups_per_task;
    if size.x == 0u || patch_corner(block, size.x, 0u).y >= size.y {
        return;
    }
    task = own;
    let a = square_of(own);
    let corner = patch_corner(block, size.x, lane);
    var sums = patch_of_product(corner, PANEL);
    // Past the last line, the last is read again.
    var rows: array<u32, BLOCK_PATCH>;
    var columns: array<u32, BLOCK_PATCH>;
    #for k in 0..BLOCK_PATCH
    rows[$k] = lines_at(line_at(own, LEFT, min(corner.x + $k * SIDE, size.x - 1u)));
    columns[$k] = lines_at(line_at(own, RIGHT, min(corner.y + $k * SIDE, size.y - 1u)));
    #end
    #loop c in 0..BLOCK_PATCH
    #loop r in 0..BLOCK_PATCH
    sums[$c][$r] = t_sub(factors_at(place(a.block, rows[$r], columns[$c])), sums[$c][$r]);
    #end
    #end
    #for c in 0..BLOCK_PATCH
    #for r in 0..BLOCK_PATCH
    if all(corner + vec2u($r, $c) * SIDE < size) & is_stored(a, rows[$r], columns[$c]) {
        factors_set(place(a.block, rows[$r], columns[$c]), sums[$c][$r]);
    }
    #end
    #end
}
