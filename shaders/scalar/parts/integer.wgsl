// What every integer type builds on its arithmetic. It has `$bits` bits, and `$signed` is 1u or 0u.

fn $t_lowest() -> $T { return $t_shift_left($t_from_bits(vec4u($signed, 0u, 0u, 0u)), $bits - 1u); }
fn $t_highest() -> $T { return $t_not($t_lowest()); }
fn $t_fma(a: $T, b: $T, c: $T) -> $T { return $t_add($t_mul(a, b), c); }
fn $t_min(a: $T, b: $T) -> $T { return $t_select(a, b, $t_less(b, a)); }
fn $t_max(a: $T, b: $T) -> $T { return $t_select(a, b, $t_less(a, b)); }

fn $t_not(a: $T) -> $T { return $t_from_bits(~$t_to_bits(a)); }
fn $t_and(a: $T, b: $T) -> $T { return $t_from_bits($t_to_bits(a) & $t_to_bits(b)); }
fn $t_or(a: $T, b: $T) -> $T { return $t_from_bits($t_to_bits(a) | $t_to_bits(b)); }
fn $t_xor(a: $T, b: $T) -> $T { return $t_from_bits($t_to_bits(a) ^ $t_to_bits(b)); }

fn $t_same(a: $T, b: $T) -> bool { return $t_equal(a, b); }
