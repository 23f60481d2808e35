// A matrix's values, whose parts are stored as f32.

#use sparse/product/values_narrow

fn single_at(index: u32) -> u32 { return values_at(index); }
