// The values of a matrix that has only a pattern.

fn values_of(quad: u32) -> array<T, 4> { return array<T, 4>(t_one(), t_one(), t_one(), t_one()); }
