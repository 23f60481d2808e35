// Copies a block onto another, or combines the two by AND, OR or XOR. Either may start at any bit.
//
// An empty source stands for a constant. It counts as zero on the sides of a diagonal that are not kept.
// One invocation owns one word of the destination. Traffic: the source once, the destination read and written.

#use bits/cell
#use bits/masks
#use bits/read_bits x=source
#use bits/block x=destination

#param columns: u32
#param operation: u32
#param constant: u32
// The diagonal is where the column less the row is this.
#param diagonal: i32
#param keeps_below: u32
#param keeps_above: u32
#write destination: u32

const AND = 1u;
const OR = 2u;
const XOR = 3u;

fn run(group: u32, lane: u32) {
    let cell = cell_of(group, lane);
    if cell.item >= params.items {
        return;
    }
    // The column of the block that the word's lowest bit holds.
    let first = i32(cell.position * 32u) - i32(destination_first_column() % 32u);
    var bits = params.constant;
    if source_len() != 0u {
        bits = source_bits(cell.item, cell.row, u32(max(first, 0))) << u32(max(-first, 0));
    }
    let diagonal = clamp(i32(cell.row) + params.diagonal - first, -1, 32);
    bits &= select(~bits_below(diagonal), ONES, params.keeps_below != 0u);
    bits &= select(bits_below(diagonal + 1), ONES, params.keeps_above != 0u);

    let index = destination_row(cell.item, cell.row) + destination_first_column() / 32u + cell.position;
    let before = destination_at(index);
    switch params.operation {
        case AND: { bits &= before; }
        case OR: { bits |= before; }
        case XOR: { bits ^= before; }
        default: {}
    }
    let inside = ~bits_below(-first) & bits_below(i32(min(params.columns - u32(first), 32u)));
    destination_set(index, (before & ~inside) | (bits & inside));
}
