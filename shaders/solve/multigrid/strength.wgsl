// Flags the diagonal and the strong entries, or writes the scaled magnitudes. One invocation owns an entry.

#use solve/multigrid/couplings

// The part of its row's strongest coupling that a strong one has.
#param threshold: Real
// A row whose sum is less is so dominant that the smoother solves it, and has no strong entry.
#param least_sum: Real
#read totals: Real
// Either may be empty.
#write flags: u32
#write magnitudes: T

fn run(group: u32, lane: u32) {
    let entry = group * WORKGROUP + lane;
    if entry >= a_entries() {
        return;
    }
    let row = a_row_of(entry);
    let is_open = is_coupled(row) && !real_less(totals_at(2u * row), params.least_sum);
    let size = scaled_size(row, entry);
    if flags_len() != 0u {
        let strength = coupling(row, entry, size);
        let is_weak = real_less(strength, real_mul(params.threshold, totals_at(2u * row + 1u)));
        flags_set(entry, u32(a_columns_at(entry) == row || (is_open && real_less(real_zero(), strength) && !is_weak)));
    }
    if magnitudes_len() != 0u {
        magnitudes_set(entry, t_from_parts(size, real_zero()));
    }
}
