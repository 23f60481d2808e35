// One panel of A = L D U for wide bands, which is also packed for factor/wide_update. The pivot block is left holding
// D and the inverses of its parts of L and U, so that the rest of the panel, and every later sweep, needs only products.
//
// One workgroup owns one matrix, and one invocation a row of L or a column of U. Traffic: the panel is read once and
// written twice.

#use banded/factor/pack
#use banded/factor/pivots

#param top: u32

// The inverse of the pivot block's U by columns, and then that of its L by rows.
var<workgroup> inverses: array<array<T, PANEL>, 2u * PANEL>;
// The pivot's column of the pivot block and then its row. Even and odd pivots have their own.
var<workgroup> edges: array<array<T, 2u * PANEL>, 2>;
var<workgroup> reciprocals: array<T, PANEL>;

const QUARTER = PANEL / 4u;

fn set_entry(triangle: Triangle, row: u32, column: u32, value: T) {
    if holds(triangle, row, column) && !triangle.mirrored {
        factors_set(place(triangle.block, row, column), value);
    }
}

// Gauss-Jordan steps on each triangle. Scaling each pivot's own row and column is left to the end.
fn invert_pivot_block(a: Square, lane: u32) {
    let top = params.top;
    let boost = matrix_boost();
    let size = min(PANEL, a.rows - top);
    // An invocation owns one entry of row `i` in each quarter of the columns.
    let is_owner = lane < PANEL * QUARTER;
    let i = lane % PANEL;
    let first = lane / PANEL % QUARTER;
    var own: array<T, 4>;
    #loop k in 0..4
    {
        let j = first + $k * QUARTER;
        let entry = entry_of(triangle_of(a, i < j), top + max(i, j), top + min(i, j));
        own[$k] = t_select(entry, diagonal_of(a, top + i), i == j);
    }
    #end
    for (var p = 0u; p < size; p++) {
        if is_owner && i == p {
            #for k in 0..4
            edges[p % 2u][PANEL + first + $k * QUARTER] = own[$k];
            #end
        }
        if is_owner && first == p % QUARTER {
            let odd = (p & QUARTER) != 0u;
            let entry = t_select(t_select(own[0], own[1], odd), t_select(own[2], own[3], odd), p >= 2u * QUARTER);
            edges[p % 2u][i] = entry;
            if i == p {
                reciprocals[p] = t_div(t_one(), boosted(a, entry, boost));
            }
        }
        workgroupBarrier();
        if is_owner {
            let multiplier = t_mul(edges[p % 2u][i], t_neg(reciprocals[p]));
            #loop k in 0..4
            {
                let j = first + $k * QUARTER;
                let updated = t_fma(multiplier, edges[p % 2u][PANEL + j], own[$k]);
                own[$k] = t_select(own[$k], updated, (i != p) & (j != p) & (max(i, j) > p));
            }
            #end
        }
    }
    #loop k in 0..4
    if is_owner {
        let j = first + $k * QUARTER;
        if i == j && i < size {
            report_pivot(a, top + i, own[$k], boost);
            factors_set(place(a.block, top + i, top + i), boosted(a, own[$k], boost));
        }
        let value = t_mul(t_neg(own[$k]), reciprocals[min(min(i, j), size - 1u)]);
        let unit = t_select(t_zero(), t_one(), i == j);
        inverses[j][i] = t_select(unit, value, i < j);
        inverses[PANEL + i][j] = t_select(unit, value, i > j);
        set_entry(triangle_of(a, i < j), top + max(i, j), top + min(i, j), value);
    }
    #end
    workgroupBarrier();
}

// Multiplies a row of L or a column of U by the other's inverse. In a Hermitian matrix it stands for its mirror image too.
fn finish_line(task: u32, a: Square, is_upper: bool, line: u32, given: array<T, PANEL>) {
    let is_left = !is_upper || is_hermitian(a);
    let is_right = is_upper || is_hermitian(a);
    var slots = vec2u();
    if is_left {
        slots.x = claim_slot(task, LEFT, line);
    }
    if is_right {
        slots.y = claim_slot(task, RIGHT, line);
    }
    let triangle = triangle_of(a, is_upper);
    for (var c = 0u; c < PANEL; c++) {
        let inverse = select(0u, PANEL, is_upper) + c;
        var sums = array<T, 2>();
        #loop k in 0..PANEL
        if $k / QUARTER * QUARTER <= c {
            sums[$k % 2u] = t_fma(given[$k], inverses[inverse][$k], sums[$k % 2u]);
        }
        #end
        let with_pivot = t_add(sums[0], sums[1]);
        let value = t_mul(with_pivot, reciprocals[c]);
        set_entry(triangle, line, params.top + c, value);
        if is_left {
            pack_entry(task, LEFT, slots.x, c, t_select(with_pivot, t_conj(with_pivot), is_upper));
        }
        if is_right {
            pack_entry(task, RIGHT, slots.y, c, t_select(t_conj(value), value, is_upper));
        }
    }
}

fn run(group: u32, lane: u32) {
    let a = square_of(group);
    start_packing(lane);
    for (var start = 0u; start < a.lower + a.upper && params.top < a.rows; start += WORKGROUP) {
        let is_upper = start + lane >= a.lower;
        let triangle = triangle_of(a, is_upper);
        let line = params.top + PANEL + start + lane - select(0u, a.lower, is_upper);
        // The first lines are loaded while the pivot block is inverted.
        var given = array<T, PANEL>();
        if start + lane < a.lower + a.upper && line < a.rows && !triangle.mirrored {
            #for k in 0..PANEL
            if holds(triangle, line, params.top + $k) {
                given[$k] = factors_at(place(triangle.block, line, params.top + $k));
            }
            #end
        }
        if start == 0u {
            invert_pivot_block(a, lane);
        }
        var is_empty = true;
        #for k in 0..PANEL
        is_empty = is_empty & t_is_zero(given[$k]);
        #end
        if !is_empty {
            finish_line(group, a, is_upper, line, given);
        }
    }
    finish_packing(group, lane);
}
