// Completes each item's order of rows with those that have no pivot. One invocation owns one row.

#use bits/cell

#read unused: u32
#read unused_before: u32
#read ranks: u32
#write row_order: u32

fn run(group: u32, lane: u32) {
    let cell = cell_of(group, lane);
    let first = cell.item * params.rows;
    if cell.item < params.items && unused_at(first + cell.row) != 0u {
        let place = ranks_at(cell.item) + unused_before_at(first + cell.row) - unused_before_at(first);
        row_order_set(first + place, cell.row);
    }
}
