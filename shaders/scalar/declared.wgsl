// What kernels can do with a user's type in the slot $T.

fn $t_select(otherwise: $T, chosen: $T, condition: bool) -> $T {
    if condition {
        return chosen;
    }
    return otherwise;
}
