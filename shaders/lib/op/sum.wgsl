// The operator of a reduction or scan: addition.

const OP_COMMUTES = true;

fn op_identity() -> $T { return $t_zero(); }
fn op_combine(earlier: $T, later: $T) -> $T { return $t_add(earlier, later); }
