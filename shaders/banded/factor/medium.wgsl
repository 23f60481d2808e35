// A = L D U, for bands whose window fits in the registers of a workgroup. Each panel's pivot block is left holding
// D and the inverses of its parts of L and U, so that a sweep needs only products.
//
// One workgroup owns one matrix, and a step is one panel. The window is PATCH x PATCH sub-blocks of PANEL x PANEL, and
// an invocation holds the same entry of each. The window sums only the updates. The matrix's own entries are added as
// they come into the panel, so a large diagonal is rounded less often. Traffic: the band is read once and written once.

#use banded/factor/pivots
#use banded/factor/given
#use banded/lib/steps

const SPAN = PATCH * PANEL;
const LAST = PATCH - 1u;

// The pivot's column of the window and then its row. Even and odd pivots have their own.
var<workgroup> edges: array<array<T, 2u * SPAN>, 2>;
var<workgroup> reciprocals: array<T, PANEL>;

// By columns.
alias Window = array<array<T, PATCH>, PATCH>;

fn is_held(a: Square, row: u32, column: u32) -> bool {
    let upper = select(a.upper, 0u, is_hermitian(a));
    return (max(row, column) < a.rows) & (row + upper - column <= a.lower + upper);
}

// An invocation's entries of a panel: those of its sub-blocks down from the diagonal, and then those across.
alias Panel = array<T, 2u * PATCH>;

// What lies outside the band is rubbish.
fn load_panel(given: Block, row: u32, column: u32) -> Panel {
    var panel: Panel;
    let corner = place(given, row, column);
    if source_len() == 0u {
        #for k in 0..PATCH
        panel[$k] = factors_at(corner + $k * PANEL * given.down);
        panel[PATCH + $k] = factors_at(corner + $k * PANEL * given.across);
        #end
    } else {
        #for k in 0..PATCH
        panel[$k] = source_at(corner + $k * PANEL * given.down);
        panel[PATCH + $k] = source_at(corner + $k * PANEL * given.across);
        #end
    }
    return panel;
}

fn store(a: Square, row: u32, column: u32, value: T) {
    if is_held(a, row, column) {
        factors_set(place(a.block, row, column), value);
    }
}

// Shares the column and the row of pivot `p` of the pivot block, where the invocation holds row `i` and column `j`.
fn publish(a: Square, boost: Boost, window: ptr<function, Window>, p: u32, i: u32, j: u32) {
    if j == p {
        #for r in 0..PATCH
        edges[p % 2u][i + $r * PANEL] = (*window)[0][$r];
        #end
    }
    if i == p {
        #for c in 0..PATCH
        edges[p % 2u][SPAN + j + $c * PANEL] = (*window)[$c][0];
        #end
        if j == p {
            reciprocals[p] = t_div(t_one(), boosted(a, (*window)[0][0], boost));
        }
    }
}

// Eliminates with pivot `p`. In the pivot block it is a Gauss-Jordan step on each triangle. Scaling the pivot's own row
// and column is left to the end.
fn eliminate(a: Square, boost: Boost, window: ptr<function, Window>, p: u32, i: u32, j: u32) {
    let scale = t_neg(reciprocals[p]);
    var left: array<T, PATCH>;
    var right: array<T, PATCH>;
    #loop k in 0..PATCH
    {
        left[$k] = t_mul(edges[p % 2u][i + $k * PANEL], scale);
        // Right of its diagonal, a Hermitian matrix's row is its column's mirror image.
        let is_mirrored = is_hermitian(a) & (($k != 0u) | (j > p));
        let entry = edges[p % 2u][select(SPAN, 0u, is_mirrored) + j + $k * PANEL];
        right[$k] = t_select(entry, t_conj(entry), is_mirrored);
    }
    #end
    let corner = t_fma(left[0], right[0], (*window)[0][0]);
    (*window)[0][0] = t_select((*window)[0][0], corner, (i != p) & (j != p) & (max(i, j) > p));
    #loop k in 1..PATCH
    (*window)[0][$k] = t_fma(left[$k], t_select(t_zero(), right[0], j > p), (*window)[0][$k]);
    (*window)[$k][0] = t_fma(t_select(t_zero(), left[0], i > p), right[$k], (*window)[$k][0]);
    #end
    // The next pivot is inverted while the other invocations go on with the rest.
    publish(a, boost, window, p + 1u, i, j);
    #loop c in 1..PATCH
    #loop r in 1..PATCH
    (*window)[$c][$r] = t_fma(left[$r], right[$c], (*window)[$c][$r]);
    #end
    #end
}

fn run(group: u32, lane: u32) {
    let stored = square_of(group);
    let a = with_lower_stored(stored);
    let given = given_block(group, stored);
    let boost = matrix_boost();
    let i = lane % PANEL;
    let j = lane / PANEL % PANEL;
    let first = params.first_step * PANEL;
    let end = min(params.end_step * PANEL, a.rows);

    var window = Window();
    var panel = load_panel(given, first + i, first + j);
    for (var top = first; top < end; top += PANEL) {
        #loop k in 0..PATCH
        window[0][$k] = t_add(window[0][$k], t_select(t_zero(), panel[$k], is_held(a, top + i + $k * PANEL, top + j)));
        if $k != 0u {
            window[$k][0] = t_add(window[$k][0], t_select(t_zero(), panel[PATCH + $k], is_held(a, top + i, top + j + $k * PANEL)));
        }
        #end
        if top + PANEL < end {
            panel = load_panel(given, top + PANEL + i, top + PANEL + j);
        }
        publish(a, boost, &window, 0u, i, j);
        for (var p = 0u; p < min(PANEL, a.rows - top); p++) {
            workgroupBarrier();
            eliminate(a, boost, &window, p, i, j);
        }

        var corner = t_mul(t_neg(window[0][0]), reciprocals[min(i, j)]);
        if i == j && top + i < a.rows {
            report_pivot(a, top + i, window[0][0], boost);
            corner = boosted(a, window[0][0], boost);
        }
        store(a, top + i, top + j, corner);
        #loop k in 1..PATCH
        store(a, top + i + $k * PANEL, top + j, t_mul(window[0][$k], reciprocals[j]));
        store(a, top + i, top + j + $k * PANEL, t_mul(window[$k][0], reciprocals[i]));
        #end
        #loop c in 1..PATCH
        #loop r in 1..PATCH
        window[$c - 1u][$r - 1u] = window[$c][$r];
        #end
        #end
        #for k in 0..PATCH
        window[LAST][$k] = t_zero();
        window[$k][LAST] = t_zero();
        #end
        workgroupBarrier();
    }

    // A later launch takes up the matrix from here.
    for (var column = end + j; column < min(end + LAST * PANEL, a.rows); column += PANEL) {
        #loop r in 1..PATCH
        {
            let row = end + i + ($r - 1u) * PANEL;
            store(a, row, column, t_add(factors_at(place(a.block, row, column)), window[0][$r - 1u]));
        }
        #end
        #for c in 1..PATCH
        window[$c - 1u] = window[$c];
        #end
    }
}
