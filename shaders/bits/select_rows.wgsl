// Row i of each item is the source's row `chosen[i]`, or zero if there is no such row.
// One invocation owns one pack. Traffic: the result read once and written once.

#use bits/cell
#use bits/block x=source
#use bits/block x=destination

#param source_rows: u32
#read chosen: u32
#read source: vec4u
#write destination: vec4u

fn run(group: u32, lane: u32) {
    let cell = cell_of(group, lane);
    if cell.item >= params.items {
        return;
    }
    let row = chosen_at(cell.item * params.rows + cell.row);
    var pack = vec4u();
    if row < params.source_rows {
        pack = source_at(source_first_pack(cell.item, row) + cell.position);
    }
    destination_set(destination_first_pack(cell.item, cell.row) + cell.position, pack);
}
