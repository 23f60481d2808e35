// The rest of the arithmetic of a hardware float.

fn $t_neg(a: $T) -> $T { return -a; }
fn $t_abs(a: $T) -> $T { return abs(a); }
fn $t_fma(a: $T, b: $T, c: $T) -> $T { return fma(a, b, c); }
fn $t_sqrt(a: $T) -> $T { return sqrt(a); }
