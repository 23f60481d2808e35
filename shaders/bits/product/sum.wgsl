// sum = x + y over GF(2), for blocks of whole packs. Without y, x is added to what `sum` holds.
// One invocation owns one pack. Traffic: three blocks.

#use bits/cell
#use bits/block x=x
#use bits/block x=y
#use bits/block x=sum

#read x: vec4u
#read y: vec4u
#write sum: vec4u

fn run(group: u32, lane: u32) {
    let cell = cell_of(group, lane);
    if cell.item >= params.items {
        return;
    }
    let place = sum_first_pack(cell.item, cell.row) + cell.position;
    var pack = x_at(x_first_pack(cell.item, cell.row) + cell.position);
    if y_len() != 0u {
        pack ^= y_at(y_first_pack(cell.item, cell.row) + cell.position);
    } else {
        pack ^= sum_at(place);
    }
    sum_set(place, pack);
}
