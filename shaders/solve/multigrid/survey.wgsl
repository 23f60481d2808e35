// For each row: the sum of its scaled magnitudes, its strongest coupling, and the smoother's weight.
//
// One invocation owns a row, and very long rows take several launches. Traffic: the matrix once.

#use solve/multigrid/couplings

#param first_position: u32
#param end_position: u32
// The sum and the strongest coupling of each row in turn.
#write totals: Real
#write weights: T

fn run(group: u32, lane: u32) {
    let row = group * WORKGROUP + lane;
    if row >= a_rows() {
        return;
    }
    var sum = real_zero();
    var strongest = real_zero();
    if params.first_position != 0u {
        sum = totals_at(2u * row);
        strongest = totals_at(2u * row + 1u);
    }
    let first = a_offsets_at(row);
    let end = min(a_row_len(row), params.end_position);
    for (var position = params.first_position; position < end; position++) {
        let size = scaled_size(row, first + position);
        sum = real_add(sum, size);
        strongest = real_max(strongest, coupling(row, first + position, size));
    }
    totals_set(2u * row, sum);
    totals_set(2u * row + 1u, strongest);

    // By Gershgorin's theorem, these weights times the matrix have no eigenvalue past 1.
    var weight = t_zero();
    if !t_is_zero(diagonal_at(row)) {
        weight = t_div(t_one(), t_scale(sum, diagonal_at(row)));
    }
    weights_set(row, weight);
}
