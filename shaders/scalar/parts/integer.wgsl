// What every integer type builds on its arithmetic.

fn $t_lowest() -> $T { return $lowest; }
fn $t_highest() -> $T { return $highest; }
fn $t_fma(a: $T, b: $T, c: $T) -> $T { return $t_add($t_mul(a, b), c); }
fn $t_min(a: $T, b: $T) -> $T { return $t_select(a, b, $t_less(b, a)); }
fn $t_max(a: $T, b: $T) -> $T { return $t_select(a, b, $t_less(a, b)); }
