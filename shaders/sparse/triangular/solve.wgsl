// x += A x in stages, for a matrix whose rows name only those of earlier stages.
//
// A team owns a row. Traffic: the matrix once, x through the cache. A stage's time is mostly the latency of its launch.

#use sparse/offsets m=a
#use sparse/product/terms stored=full
#use sparse/product/teams
#use sparse/triangular/stages

// They need not ascend.
#read a_columns: u32
#write x: T

struct Row {
    first: u32,
    len: u32,
}

fn term_of(row: Row, position: u32) -> Term {
    return Term(value_at(row.first + position), a_columns_at(row.first + position), true);
}

fn work(first: u32, end: u32, lane: u32) {
    let seat = seat_of(lane);
    let row = first + seat.row;
    let is_seated = seat.row < params.group_rows && row < end;
    var sum = t_zero();
    if is_seated {
        if seat.member == 0u {
            sum = x_at(row);
        }
        sum = t_add(sum, sum_of_terms(Row(a_offsets_at(row), a_row_len(row)), seat.member, params.members));
    }
    sum = team_sum(lane, seat, sum);
    if is_seated && seat.member == 0u {
        x_set(row, sum);
    }
}
