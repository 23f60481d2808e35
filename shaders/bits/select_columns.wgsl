// Column j of each item is the source's column `chosen[j]`, or zero if there is no such column.
//
// One invocation gathers one word of four rows, so that it reads each of its 32 indices once for them all.
// Traffic: each matrix once, with the source's rows gathered through the cache.

#use bits/cell
#use bits/read_bits x=source
#use bits/block x=destination

#param source_rows: u32
#param source_columns: u32
#param columns: u32
// The indices from one item's to the next's.
#param chosen_stride: u32
#read chosen: u32
#write destination: u32

fn run(group: u32, lane: u32) {
    let cell = cell_of(group, lane);
    if cell.item >= params.items {
        return;
    }
    let rows = vec4u(cell.row * 4u) + vec4u(0u, 1u, 2u, 3u);
    let first = cell.position * 32u;
    var words = vec4u();
    for (var bit = 0u; bit < min(32u, params.columns - min(first, params.columns)); bit++) {
        let column = chosen_at(cell.item * params.chosen_stride + first + bit);
        if column < params.source_columns {
            #for k in 0..4
            words[$k] |= source_bit(cell.item, min(rows[$k], params.source_rows - 1u), column) << bit;
            #end
        }
    }
    #for k in 0..4
    if rows[$k] < params.source_rows {
        destination_set(destination_row(cell.item, rows[$k]) + cell.position, words[$k]);
    }
    #end
}
