// LU with row exchanges, in the layout of LAPACK's gbtrf.
//
// One team owns one matrix, and a step is one column. Columns from `reach` on are left to pivoted/panel.
// Traffic: the band is read once and written once, while the window stays in the cache.

#use banded/lib/square
#use banded/lib/state
#use banded/lib/steps
#use banded/pivoted/$team
#use lib/quotient
#use lib/size

#param reach: u32
#write factors: T
// For each column, how far below the diagonal its pivot was.
#write exchanges: u32

// The candidate with the greatest key becomes the pivot, whose size is then within 2% of the largest. A key is:
//
// bits  0..15  OFFSETS less the candidate's distance below the diagonal, so that the nearest wins a tie
// bits 15..32  the leading bits of its size, which are not all 0 unless the candidate is
const OFFSETS = 0x7fffu;

fn find_pivot(a: Square, j: u32, below: u32, member: u32) -> u32 {
    var best = 0u;
    for (var r = member; r <= below; r += TEAM) {
        let value = factors_at(place(a.block, j + r, j));
        let size = max(key_of(size_of(value)) << 1u, select(OFFSETS + 1u, 0u, t_is_zero(value)));
        best = max(best, (size | OFFSETS) - r);
    }
    return OFFSETS - (team_max(member, j, best) & OFFSETS);
}

// Subtracts multiples of row j from TERMS columns of one row.
fn eliminate(a: Square, j: u32, row: u32, first: u32, end: u32, multiplier: T) {
    var values: array<T, TERMS>;
    #loop k in 0..TERMS
    {
        let column = min(first + $k, end - 1u);
        values[$k] = t_fma(t_neg(multiplier), factors_at(place(a.block, j, column)), factors_at(place(a.block, row, column)));
    }
    #end
    #for k in 0..TERMS
    if first + $k < end {
        factors_set(place(a.block, row, first + $k), values[$k]);
    }
    #end
}

fn run(group: u32, lane: u32) {
    let task = team_index(group, lane);
    if task >= params.task_count {
        return;
    }
    let member = lane % TEAM;
    let a = square_of(task);
    team_start();
    for (var j = params.first_step; j < min(params.end_step, a.rows); j++) {
        let below = min(a.lower, a.rows - 1u - j);
        let end = min(min(j + 1u + a.upper, a.rows), params.reach);
        let offset = find_pivot(a, j, below, member);
        let displaced = diagonal_of(a, j);
        let found = factors_at(place(a.block, j + offset, j));
        let pivot = t_select(found, t_one(), t_is_zero(found));
        team_sync();

        for (var column = j + 1u + member; column < end && offset != 0u; column += TEAM) {
            let upper = factors_at(place(a.block, j, column));
            factors_set(place(a.block, j, column), factors_at(place(a.block, j + offset, column)));
            factors_set(place(a.block, j + offset, column), upper);
        }
        for (var r = 1u + member; r <= below; r += TEAM) {
            let at = place(a.block, j + r, j);
            factors_set(at, quotient(t_select(factors_at(at), displaced, r == offset), pivot));
        }
        if member == 0u {
            factors_set(place(a.block, j, j), found);
            exchanges_set(a.origin + j, offset);
            if t_is_zero(found) {
                report_failure(a.origin + j);
            }
        }
        team_sync();

        for (var item = member; item < below * ((end - j + TERMS - 2u) / TERMS); item += TEAM) {
            let row = j + 1u + item % below;
            let multiplier = factors_at(place(a.block, row, j));
            if !t_is_zero(multiplier) {
                eliminate(a, j, row, j + 1u + item / below * TERMS, end, multiplier);
            }
        }
        team_sync();
    }
}
