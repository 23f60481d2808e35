// A matrix's values, in the type of the arithmetic.

#read values: T

fn value_at(slot: u32) -> T { return values_at(slot); }
