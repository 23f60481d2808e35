// Whether a launch applies a matrix (0), its transpose (1) or its conjugate transpose (2).

#param orientation: u32

fn is_transposed() -> bool {
    return params.orientation != 0u;
}

fn oriented(entry: T) -> T {
    return t_select(entry, t_conj(entry), params.orientation == 2u);
}
