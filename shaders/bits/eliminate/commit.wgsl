// Appends a panel's steps to each item's lists of pivot rows and pivot columns, as they were taken or by column.
// One workgroup owns one item.

#use bits/masks

#param rows: u32
#param depth: u32
#param first_column: u32
#param order_length: u32
#param sorts: u32
// Each item's order of columns. It may be empty.
#read orders: u32
#read chosen: u32
#read steps: vec4u
#read found: u32
#write unused: u32
#write row_order: u32
#write pivots: u32
#write ranks: u32

var<workgroup> columns: array<u32, 128>;

fn run(group: u32, lane: u32) {
    let before = ranks_at(group);
    let count = min(found_at(group), params.rows - before);
    let step = group * params.depth + lane;
    if lane < count {
        columns[lane] = lowest_bit(steps_at(2u * step));
    }
    workgroupBarrier();
    storageBarrier();
    if lane < count {
        var place = group * params.rows + before;
        for (var other = 0u; other < count; other++) {
            place += u32(select((other < lane), (columns[other] < columns[lane]), params.sorts != 0u));
        }
        var column = params.first_column + columns[lane];
        if orders_len() != 0u {
            column = orders_at(group * params.order_length + column);
        }
        unused_set(group * params.rows + chosen_at(step), 0u);
        row_order_set(place, chosen_at(step));
        pivots_set(place, column);
    }
    if lane == 0u {
        ranks_set(group, before + count);
    }
}
