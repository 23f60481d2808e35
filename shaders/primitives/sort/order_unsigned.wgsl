// `ordered(key)` maps a key's bits, held in the unsigned type T, to a number with the key's order.

fn ordered(key: T) -> T {
    return key;
}
