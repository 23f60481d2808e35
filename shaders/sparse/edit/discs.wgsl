// The least and greatest real part in each row's Gershgorin disc. One invocation owns a row.

// The real parts of the diagonal are `parts` apart.
#param parts: u32
#read diagonal: T
#read radii: T
#write lows: T
#write highs: T

fn run(group: u32, lane: u32) {
    let row = group * WORKGROUP + lane;
    if row < radii_len() {
        lows_set(row, t_sub(diagonal_at(row * params.parts), radii_at(row)));
        highs_set(row, t_add(diagonal_at(row * params.parts), radii_at(row)));
    }
}
