// The operator of a reduction or scan: bitwise and.

const OP_COMMUTES = true;

fn op_identity() -> $T { return $t_not($t_zero()); }
fn op_combine(earlier: $T, later: $T) -> $T { return $t_and(earlier, later); }
