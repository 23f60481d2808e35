// The panel of a wide band, packed for its update: only the rows of L D and the columns of U that are not zero,
// which are few in a band made from a sparse matrix. They come in any order, which changes no sum.

// The most lines on one side.
#param capacity: u32
// For each side of each task, the number of lines and then their rows or columns.
#$access lines: u32
#$access panels: T

const LEFT = 0u;
const RIGHT = 1u;

fn line_count_at(task: u32, side: u32) -> u32 {
    return (2u * task + side) * (params.capacity + 1u);
}

fn line_at(task: u32, side: u32, slot: u32) -> u32 {
    return line_count_at(task, side) + 1u + slot;
}

fn panel_at(task: u32, side: u32, slot: u32, k: u32) -> u32 {
    return ((2u * task + side) * PANEL + k) * params.capacity + slot;
}
