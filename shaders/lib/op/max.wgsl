// The operator of a reduction or scan: the greater value.

const OP_COMMUTES = true;

fn op_identity() -> $T { return $t_lowest(); }
fn op_combine(earlier: $T, later: $T) -> $T { return $t_max(earlier, later); }
