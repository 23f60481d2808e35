// How strongly the entries of a matrix couple its rows.

#use sparse/pattern m=a
#use sparse/edit/magnitude

// Classical coarsening counts only the entries whose sign is opposite to the diagonal's.
#param is_signed: u32
// A longer row is coupled to nothing, and nothing to it. It is NOWHERE if there is none.
#param longest_coupled: u32
#read values: T
#read diagonal: T
// 1 / sqrt(|diagonal|), or 0.
#read scales: T

fn scale_of(row: u32) -> Real { return t_re(scales_at(row)); }

// The entry's magnitude once the diagonal is scaled to 1.
fn scaled_size(row: u32, entry: u32) -> Real {
    return real_mul(real_mul(magnitude(values_at(entry)), scale_of(row)), scale_of(a_columns_at(entry)));
}

fn is_coupled(row: u32) -> bool { return params.longest_coupled == NOWHERE || a_row_len(row) <= params.longest_coupled; }

// Couplings are compared within a row only. `size` is the entry's `scaled_size`.
fn coupling(row: u32, entry: u32, size: Real) -> Real {
    let column = a_columns_at(entry);
    if column == row || !is_coupled(column) {
        return real_zero();
    }
    if params.is_signed == 0u {
        return size;
    }
    let sign = t_scale(scale_of(row), t_scale(scale_of(row), diagonal_at(row)));
    return real_neg(t_real_dot_add(sign, values_at(entry), real_zero()));
}
