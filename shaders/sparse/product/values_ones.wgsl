// The values of a matrix that has only a pattern.

fn value_at(slot: u32) -> T { return t_one(); }
