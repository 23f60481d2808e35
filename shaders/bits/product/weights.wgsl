// The survey's split of the rows of A: light ones go to the cubic kernel, and heavy ones to the tables.

#param light_limit: u32
// The ones in each row. If it is empty, one kernel takes every row.
#read weights: u32

fn is_heavy(row: u32) -> bool {
    return weights_len() == 0u || weights_at(row) > params.light_limit;
}

// A row of zeros is neither.
fn is_light(row: u32) -> bool {
    return weights_len() == 0u || weights_at(row) - 1u < params.light_limit;
}
