// Scales each row of a band, in place, by the power of two that brings its largest entry near 1.
// One invocation owns one row. Traffic: the band is read twice and written once.

#use lib/size

#param rows: u32
#param lower: u32
#param upper: u32
// The scales are bound from this row, and the band from this element.
#param first_row: u32
#param band_origin: u32
#write band: T
#write scales: T

fn place(row: u32, column: u32) -> u32 {
    return column * (params.lower + params.upper) + params.upper + row - params.band_origin;
}

fn run(group: u32, lane: u32) {
    let index = group * WORKGROUP + lane;
    if index >= scales_len() {
        return;
    }
    let row = params.first_row + index;
    let first = row - min(row, params.lower);
    let last = min(row + params.upper, params.rows - 1u);
    // Two entries at a time, so that the widest band stays within Mesa's limit on the turns of loops.
    var key = 0u;
    for (var column = first; column <= last; column += 2u) {
        key = max(key, key_of(size_of(band_at(place(row, column)))));
        key = max(key, key_of(size_of(band_at(place(row, min(column + 1u, last))))));
    }
    let exponent = real_biased_exponent(size_with_key(key)) - real_BIAS;
    let scale = real_power_of_two(clamp(-exponent, 1 - real_BIAS, real_BIAS));
    for (var column = first; column <= last; column++) {
        band_set(place(row, column), t_scale(scale, band_at(place(row, column))));
    }
    scales_set(index, t_from_parts(scale, real_zero()));
}
