// A = L D U, for bands of at most NARROW diagonals on each side.
//
// One invocation owns one matrix. It finishes a column in each step, from the NARROW columns before,
// which it keeps in registers. Traffic: the band is read once and written once.

#use banded/factor/given
#use banded/factor/pivots
#use banded/lib/steps

// Rows j - NARROW to j + NARROW of column j.
alias Column = array<T, 2u * NARROW + 1u>;

// What lies outside the band is rubbish.
fn load_column(a: Square, given: Block, j: u32) -> Column {
    var column: Column;
    if source_len() == 0u {
        column[NARROW] = diagonal_of(a, j);
        #for k in 0..NARROW
        column[$k] = factors_at(place(a.block, j + $k - NARROW, j));
        column[NARROW + 1u + $k] = factors_at(place(a.block, j + 1u + $k, j));
        #end
    } else {
        column[NARROW] = source_at(place(given, j, j));
        #for k in 0..NARROW
        column[$k] = source_at(place(given, j + $k - NARROW, j));
        column[NARROW + 1u + $k] = source_at(place(given, j + 1u + $k, j));
        #end
    }
    return column;
}

fn run(group: u32, lane: u32) {
    let task = group * WORKGROUP + lane;
    if task >= params.task_count {
        return;
    }
    let a = with_lower_stored(square_of(task));
    let given = given_block(task, square_of(task));
    let boost = matrix_boost();

    // Columns of L D, oldest first, and the reciprocals of their pivots.
    var earlier: array<array<T, NARROW>, NARROW>;
    var reciprocals: array<T, NARROW>;
    // A later launch starts early, to read back the columns that it builds on.
    let first = max(params.first_step, NARROW) - NARROW;
    var next = load_column(a, given, first);
    for (var j = first; j < min(params.end_step, a.rows); j++) {
        let diagonal = place(a.block, j, j);
        let above = select(min(a.upper, j), 0u, is_hermitian(a));
        let below = min(a.lower, a.rows - 1u - j);
        var column = next;
        #for k in 0..NARROW
        column[$k] = t_select(t_zero(), column[$k], NARROW - $k <= above);
        column[NARROW + 1u + $k] = t_select(t_zero(), column[NARROW + 1u + $k], $k < below);
        #end
        next = load_column(a, given, j + 1u);

        let is_new = j >= params.first_step;
        if is_new {
            #loop k in 0..NARROW
            {
                let entry = t_select(column[$k], t_conj(earlier[$k][NARROW - 1u - $k]), is_hermitian(a));
                let scaled = t_mul(entry, reciprocals[$k]);
                if NARROW - $k <= above {
                    factors_set(diagonal - (NARROW - $k) * a.block.down, scaled);
                }
                #loop r in 0..NARROW
                column[$k + 1u + $r] = t_fma(earlier[$k][$r], t_neg(scaled), column[$k + 1u + $r]);
                #end
            }
            #end
            report_pivot(a, j, column[NARROW], boost);
            column[NARROW] = boosted(a, column[NARROW], boost);
            factors_set(diagonal, column[NARROW]);
        }

        #for k in 1..NARROW
        earlier[$k - 1u] = earlier[$k];
        reciprocals[$k - 1u] = reciprocals[$k];
        #end
        reciprocals[NARROW - 1u] = t_div(t_one(), column[NARROW]);
        let factor = t_select(column[NARROW], reciprocals[NARROW - 1u], is_new);
        #loop r in 0..NARROW
        {
            let product = t_mul(column[NARROW + 1u + $r], factor);
            earlier[NARROW - 1u][$r] = t_select(product, column[NARROW + 1u + $r], is_new);
            if is_new && $r < below {
                factors_set(diagonal + ($r + 1u) * a.block.down, product);
            }
        }
        #end
    }
}
