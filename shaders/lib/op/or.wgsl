// The operator of a reduction or scan: bitwise or.

const OP_COMMUTES = true;

fn op_identity() -> $T { return $t_zero(); }
fn op_combine(earlier: $T, later: $T) -> $T { return $t_or(earlier, later); }
