// Arithmetic and comparison for a type that has WGSL's operators.

fn $t_zero() -> $T { return $T(0); }
fn $t_one() -> $T { return $T(1); }
fn $t_add(a: $T, b: $T) -> $T { return a + b; }
fn $t_sub(a: $T, b: $T) -> $T { return a - b; }
fn $t_mul(a: $T, b: $T) -> $T { return a * b; }
fn $t_div(a: $T, b: $T) -> $T { return a / b; }
fn $t_less(a: $T, b: $T) -> bool { return a < b; }
fn $t_equal(a: $T, b: $T) -> bool { return a == b; }
fn $t_select(otherwise: $T, chosen: $T, condition: bool) -> $T { return select(otherwise, chosen, condition); }
