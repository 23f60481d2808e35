// Lowers `first[0]` to the first column of a block in which a row with no pivot has a one.
// One invocation owns one pack. Traffic: those rows once.

#use bits/cell
#use bits/masks
#use bits/block x=matrix

#read unused: u32
#read matrix: vec4u
#atomic first: u32

fn run(group: u32, lane: u32) {
    let cell = cell_of(group, lane);
    if cell.item >= params.items || unused_at(cell.row) == 0u {
        return;
    }
    let pack = matrix_at(matrix_first_pack(0u, cell.row) + cell.position);
    if !is_zero(pack) {
        let column = cell.position * 128u + lowest_bit(pack);
        if column < atomicLoad(&first_data[first_index(0u)]) {
            atomicMin(&first_data[first_index(0u)], column);
        }
    }
}
