// A scan that never restarts.

alias Value = T;

fn row_starts_in(pack: u32) -> u32 { return 0u; }
fn heads_in(pack: u32, row_starts: u32) -> u32 { return 0u; }
fn value_of(item: T, is_head: bool) -> Value { return item; }
fn item_of(value: Value) -> T { return value; }
fn has_head(value: Value) -> bool { return false; }
fn value_identity() -> Value { return op_identity(); }
fn value_combine(a: Value, b: Value) -> Value { return combine_in_order(a, b); }
