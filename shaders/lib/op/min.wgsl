// The operator of a reduction or scan: the lesser value.

const OP_COMMUTES = true;

fn op_identity() -> $T { return $t_highest(); }
fn op_combine(earlier: $T, later: $T) -> $T { return $t_min(earlier, later); }
