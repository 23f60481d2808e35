// y = alpha A x + beta y for a CSR matrix whose rows have similar lengths.
//
// A team of `$team` invocations owns a row, and workgroups stride over the rows. For a solver it also
// sums re(conj(x) * A x), and does nothing once the solver has stopped.
// Traffic: each entry once, x through the cache, y once.

#use sparse/csr/matrix
#use sparse/product
#use lib/team_sum size=$team
#use dense/write_sums count=1

// Empty, or a word that is not 0 once the solver has stopped.
#read stop: u32

const TEAM = u32($team);

// This member's share of a row's sum. Entries are taken several at a time so that their loads overlap.
fn share_of_row(entries: vec2u, member: u32) -> T {
    var sum = t_zero();
    for (var first = entries.x + member; first < entries.y; first += TEAM * CSR_ROW_STEP) {
        var factors: array<T, CSR_ROW_STEP>;
        var gathered: array<T, CSR_ROW_STEP>;
        #for k in 0..CSR_ROW_STEP
        {
            let entry = min(first + $k * TEAM, entries.y - 1u);
            factors[$k] = values_at(entry);
            gathered[$k] = x_at(columns_at(entry));
        }
        #end
        #for k in 0..CSR_ROW_STEP
        if first + $k * TEAM < entries.y {
            sum = t_fma(factors[$k], gathered[$k], sum);
        }
        #end
    }
    return sum;
}

fn run(group: u32, lane: u32) {
    const ROWS = WORKGROUP / TEAM;
    if stop_len() != 0u && stop_at(0u) != 0u {
        return;
    }
    let wants_dot = partials_len() != 0u;
    var dot_share = real_zero();
    for (var first = group * ROWS; first < row_count(); first += params.groups * ROWS) {
        let row = first + lane / TEAM;
        var sum = t_zero();
        if row < row_count() {
            sum = share_of_row(row_entries(row), lane % TEAM);
        }
        sum = team_sum(lane, sum);
        if row < row_count() && lane % TEAM == 0u {
            store_row(row, sum);
            if wants_dot {
                dot_share = t_real_dot_add(x_at(row), sum, dot_share);
            }
        }
    }
    if wants_dot {
        write_sums(group, lane, Sums(dot_share));
    }
}
