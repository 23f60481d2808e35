// The inner product conjugates its first vector.

fn left(x: T) -> T {
    return t_conj(x);
}
