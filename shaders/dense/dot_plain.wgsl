// The bilinear product takes its first vector as it is.

fn left(x: T) -> T {
    return x;
}
