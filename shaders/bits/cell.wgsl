// Gives each invocation one cell of a batch of grids, row by row.

#param items: u32
#param rows: u32
#param width: u32

struct Cell {
    item: u32,
    row: u32,
    position: u32,
}

// The item is `params.items` or more for an invocation that has no cell.
fn cell_of(group: u32, lane: u32) -> Cell {
    let index = group * WORKGROUP + lane;
    let line = index / params.width;
    return Cell(line / params.rows, line % params.rows, index % params.width);
}
