// The three diagonals. For a transposed system the host swaps `lower` and `upper`, and they shift by a row here.

#use banded/tridiagonal/system

#param row_stride: u32
#param periodic: u32
#param transposed: u32
// Whether the diagonals are those of one system, which all the right-hand sides share.
#param one_matrix: u32
#read lower: T
#read diagonal: T
#read upper: T

fn place_in_diagonals(system: System, row: u32) -> u32 {
    let is_shared = params.one_matrix != 0u;
    return select(system.start, 0u, is_shared) + row * select(params.row_stride, 1u, is_shared);
}

// The entries of a row, from left to right. Those outside the matrix are 0, whatever the arrays hold there.
fn coefficients(system: System, row: u32) -> array<T, 3> {
    let is_first = row == 0u;
    let is_last = row + 1u == system.len;
    let before = select(row, select(row, system.len, is_first) - 1u, params.transposed != 0u);
    let after = select(row, select(row + 1u, 0u, is_last), params.transposed != 0u);
    return array<T, 3>(
        t_select(lower_at(place_in_diagonals(system, before)), t_zero(), is_first && params.periodic == 0u),
        diagonal_at(place_in_diagonals(system, row)),
        t_select(upper_at(place_in_diagonals(system, after)), t_zero(), is_last && params.periodic == 0u),
    );
}
