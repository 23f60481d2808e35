// Row i of each item is the source's row `chosen[i]`, or zero if there is no such row.
// The source may be one section of its rows. Only the first section writes the zeros.
// One invocation owns one pack. Traffic: the result read once and written once.

#use bits/cell
#use bits/block x=source
#use bits/block x=destination

#param first_source_row: u32
#param source_rows: u32
#read chosen: u32
#read source: vec4u
#write destination: vec4u

fn run(group: u32, lane: u32) {
    let cell = cell_of(group, lane);
    if cell.item >= params.items {
        return;
    }
    let row = chosen_at(cell.item * params.rows + cell.row) - params.first_source_row;
    let place = destination_first_pack(cell.item, cell.row) + cell.position;
    if row < params.source_rows {
        destination_set(place, source_at(source_first_pack(cell.item, row) + cell.position));
    } else if params.first_source_row == 0u {
        destination_set(place, vec4u());
    }
}
