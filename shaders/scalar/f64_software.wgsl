// The arithmetic of f64 in u32 operations, correctly rounded.

#use scalar/parts/two_words T=$T t=$t Name=SoftwareF64
#use scalar/double/compare
#use scalar/double/add
#use scalar/double/multiply
#use scalar/double/divide
#use scalar/double/sqrt

fn $t_one() -> $T { return $T(vec2u(0u, 0x3ff00000u)); }
fn $t_neg(a: $T) -> $T { return $T(double_neg(a.bits)); }
fn $t_abs(a: $T) -> $T { return $T(double_abs(a.bits)); }
fn $t_add(a: $T, b: $T) -> $T { return $T(double_add(a.bits, b.bits)); }
fn $t_sub(a: $T, b: $T) -> $T { return $T(double_add(a.bits, double_neg(b.bits))); }
fn $t_mul(a: $T, b: $T) -> $T { return $T(double_mul(a.bits, b.bits)); }
fn $t_div(a: $T, b: $T) -> $T { return $T(double_div(a.bits, b.bits)); }
fn $t_fma(a: $T, b: $T, c: $T) -> $T { return $T(double_fma(a.bits, b.bits, c.bits)); }
fn $t_sqrt(a: $T) -> $T { return $T(double_sqrt(a.bits)); }
fn $t_less(a: $T, b: $T) -> bool { return double_less(a.bits, b.bits); }
fn $t_equal(a: $T, b: $T) -> bool { return double_equal(a.bits, b.bits); }
