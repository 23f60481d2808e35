// The matrix that a narrow or medium factorisation starts from. It is read from the band, or in place if that is unused.
// Only a factorisation that takes one launch reads the band.

#read source: T

// A Hermitian matrix is factored in its lower triangle, so one that stores the other is transposed.
fn with_lower_stored(a: Square) -> Square {
    var turned = a;
    if (a.stored & LOWER_STORED) == 0u {
        turned = transposed(a);
    }
    return turned;
}

// Where the entries of `with_lower_stored(a)` come from.
fn given_block(task: u32, a: Square) -> Block {
    let part = task_part(task, select(2u, 0u, source_len() == 0u));
    return block_of(select(part, part.xzyw, (a.stored & LOWER_STORED) == 0u));
}
