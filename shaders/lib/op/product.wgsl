// The operator of a reduction or scan: multiplication.

const OP_COMMUTES = true;

fn op_identity() -> $T { return $t_one(); }
fn op_combine(earlier: $T, later: $T) -> $T { return $t_mul(earlier, later); }
