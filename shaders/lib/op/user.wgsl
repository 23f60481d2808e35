// The operator of a reduction or scan: the user's own.

#user fn identity() -> T
#user fn combine(earlier: T, later: T) -> T

const OP_COMMUTES = false;

fn op_identity() -> $T { return user_identity(); }
fn op_combine(earlier: $T, later: $T) -> $T { return user_combine(earlier, later); }
