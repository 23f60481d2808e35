// An integer takes only whole powers.

fn raised(base: T) -> T {
    return whole_power(base);
}
