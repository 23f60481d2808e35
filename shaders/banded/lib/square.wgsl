// A square band in `factors`. Its steps say how it lies, so one kernel serves bands and dense matrices,
// their transposes, and UL, which is the LU of a matrix turned end for end.

#use banded/lib/task

const LOWER_STORED = 1u;
const UPPER_STORED = 2u;

struct Square {
    block: Block,
    rows: u32,
    lower: u32,
    upper: u32,
    // A Hermitian matrix stores only one triangle.
    stored: u32,
    // How far into a panel its first row is, modulo the panel's columns. It is 0 unless this is part of a larger
    // matrix.
    skew: u32,
    // The number of its first row, among those of all the matrices in the array.
    origin: u32,
}

// What is below the diagonal.
struct Triangle {
    block: Block,
    rows: u32,
    width: u32,
    // Whether it is read from the other triangle, and so is never written.
    mirrored: bool,
}

// A task's shape is (lower, upper, flags, origin), and the flags are:
//
// bits 0..2   LOWER_STORED and UPPER_STORED
// bits 2..32  the skew
fn square_of(task: u32) -> Square {
    let lie = task_part(task, 0u);
    let shape = task_part(task, 1u);
    return Square(block_of(lie), lie.w, shape.x, shape.y, shape.z & 3u, shape.z >> 2u, shape.w);
}

fn is_hermitian(a: Square) -> bool {
    return a.stored != (LOWER_STORED | UPPER_STORED);
}

fn is_stored(a: Square, row: u32, column: u32) -> bool {
    return (row == column) | ((a.stored & select(UPPER_STORED, LOWER_STORED, row > column)) != 0u);
}

fn with_triangles_swapped(a: Square, block: Block, skew: u32) -> Square {
    return Square(block, a.rows, a.upper, a.lower, (a.stored >> 1u) | ((a.stored & 1u) << 1u), skew, a.origin);
}

fn transposed(a: Square) -> Square {
    return with_triangles_swapped(a, flipped(a.block), a.skew);
}

// The matrix turned end for end. Its skew wraps around, which is harmless since a panel's columns are a power of two.
fn reversed(a: Square) -> Square {
    let block = Block(place(a.block, a.rows - 1u, a.rows - 1u), 0u - a.block.down, 0u - a.block.across);
    return with_triangles_swapped(a, block, 0u - a.skew - a.rows);
}

fn lower_triangle(a: Square) -> Triangle {
    var triangle = Triangle(a.block, a.rows, a.lower, (a.stored & LOWER_STORED) == 0u);
    if triangle.mirrored {
        triangle.block = flipped(a.block);
    }
    return triangle;
}

// The upper triangle, transposed, or else the lower.
fn triangle_of(a: Square, is_upper: bool) -> Triangle {
    if is_upper {
        return lower_triangle(transposed(a));
    }
    return lower_triangle(a);
}

fn holds(triangle: Triangle, row: u32, column: u32) -> bool {
    return (column < row) & (row < triangle.rows) & (row - column <= triangle.width);
}

fn kept_if(triangle: Triangle, stored: T, is_held: bool) -> T {
    return t_select(t_zero(), t_select(stored, t_conj(stored), triangle.mirrored), is_held);
}

// Zero outside the triangle. The load is made either way, so that a run of them is issued together.
fn entry_of(triangle: Triangle, row: u32, column: u32) -> T {
    return kept_if(triangle, factors_at(place(triangle.block, row, column)), holds(triangle, row, column));
}

fn diagonal_of(a: Square, row: u32) -> T {
    return factors_at(place(a.block, row, row));
}
