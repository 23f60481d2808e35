// A launch works through a range of tasks, which src/banded/task.rs writes. A task is three vectors, and a block takes
// the first three words of one: its base, its step down and its step across.
//
// task     vector 0                vector 1                     vector 2
// factor   the matrix, its rows    its shape (see lib/square)   where a band holds it
// sweep    the matrix, its rows    its shape                    the right-hand sides, their number
// product  left, its rows          right, the inner dimension   the result, its columns
// copy     the source, its rows    the destination, its columns its details (see banded/copy)

// The element from which the array of each vector is bound, or 0 for one that is not a block.
#param origins: vec4u
#param task_count: u32
#read tasks: vec4u

// Where a matrix lies in an array. Steps wrap, so they can run backwards.
struct Block {
    base: u32,
    down: u32,
    across: u32,
}

fn task_part(task: u32, part: u32) -> vec4u {
    return tasks_at(task * 3u + part) - vec4u(params.origins[part], 0u, 0u, 0u);
}

fn block_of(part: vec4u) -> Block {
    return Block(part.x, part.y, part.z);
}

fn place(block: Block, row: u32, column: u32) -> u32 {
    return block.base + row * block.down + column * block.across;
}

fn flipped(block: Block) -> Block {
    return Block(block.base, block.across, block.down);
}

// The last of `rows` rows comes first.
fn upside_down(block: Block, rows: u32) -> Block {
    return Block(place(block, rows - 1u, 0u), 0u - block.down, block.across);
}
