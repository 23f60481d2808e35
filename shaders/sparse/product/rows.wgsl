// y = alpha A x + beta y with a team for each row, for the kernels beside this file.
//
// Each has a `Row` with a `len`, `open_row(row)`, and `term_of(row, position)`. A term whose column is outside x is
// padding, and with `$zeros` so is one whose value is 0. Padding adds nothing, even if x holds an infinity.
// For a solver it also sums re(conj(x) * A x), and does nothing once the solver has stopped.

#use sparse/product/vectors
#use sparse/product/values_$stored
#use sparse/product/teams
#use dense/write_sums count=1

// The positions in each row that this launch covers. Very long rows take several launches.
#param first_position: u32
#param end_position: u32
// Empty, or a word that is not 0 once the solver has stopped.
#read stop: u32

struct Term {
    slot: u32,
    column: u32,
}

// This member's share of a row's sum. Terms are taken several at a time so that their loads overlap.
fn share_of_row(row: Row, member: u32) -> T {
    let end = min(row.len, params.end_position);
    var sum = t_zero();
    for (var first = params.first_position + member; first < end; first += params.members * ROW_STEP) {
        var factors: array<T, ROW_STEP>;
        var gathered: array<T, ROW_STEP>;
        var counts: array<bool, ROW_STEP>;
        #for k in 0..ROW_STEP
        {
            let position = first + $k * params.members;
            let term = term_of(row, min(position, end - 1u));
            factors[$k] = value_at(term.slot);
            gathered[$k] = x_at(min(term.column, x_len() - 1u));
            counts[$k] = (position < end) & (term.column < x_len());
        }
        #end
        #for k in 0..ROW_STEP
        sum = t_select(sum, t_fma(factors[$k], gathered[$k], sum), counts[$k] & !($zeros & t_is_zero(factors[$k])));
        #end
    }
    return sum;
}

fn run(group: u32, lane: u32) {
    if stop_len() != 0u && stop_at(0u) != 0u {
        return;
    }
    let seat = seat_of(lane);
    let wants_dot = partials_len() != 0u;
    var dot_share = real_zero();
    for (var first = group * params.group_rows; first < y_len(); first += params.groups * params.group_rows) {
        let row = first + seat.row;
        let is_seated = seat.row < params.group_rows && row < y_len();
        var sum = t_zero();
        if is_seated {
            sum = share_of_row(open_row(row), seat.member);
        }
        sum = team_sum(lane, seat, sum);
        if is_seated && seat.member == 0u {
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
