// A workgroup factors the TILE rows and columns from `top`.
//
// The diagonal tile is left holding D and the inverses of its parts of L and U, so that the rest of the
// panel, and every later sweep, needs only products. The kernel sees each line that is not zero,
// through `start_line` and `note_entry`.

#use banded/factor/pivots

// The diagonal tile by columns, of which the inverse of U is kept. The inverse of L follows, by rows.
var<workgroup> tile: array<array<T, TILE>, 2u * TILE>;
var<workgroup> reciprocals: array<T, TILE>;

fn set_entry(triangle: Triangle, row: u32, column: u32, value: T) {
    if holds(triangle, row, column) && !triangle.mirrored {
        factors_set(place(triangle.block, row, column), value);
    }
}

// Gauss-Jordan steps on each triangle. Scaling each pivot's own row and column is left to the end.
fn invert_tile(a: Square, top: u32, lane: u32) {
    let boost = matrix_boost();
    let size = min(TILE, a.rows - top);
    // An invocation owns four entries of one row, this many columns apart.
    const SPACING = TILE / 4u;
    let i = lane % TILE;
    let first = select(TILE, lane / TILE, lane / TILE < SPACING);
    for (var j = first; j < TILE; j += SPACING) {
        let entry = entry_of(triangle_of(a, i < j), top + max(i, j), top + min(i, j));
        tile[j][i] = t_select(entry, diagonal_of(a, top + i), i == j);
    }
    for (var p = 0u; p < size; p++) {
        // The pivot's owner has just finished it.
        if i == p && first == p % SPACING {
            reciprocals[p] = t_div(t_one(), boosted(a, tile[p][p], boost));
        }
        workgroupBarrier();
        if i != p && first < TILE {
            let multiplier = t_mul(tile[p][i], t_neg(reciprocals[p]));
            var updated: array<T, 4>;
            #loop k in 0..4
            updated[$k] = t_fma(multiplier, tile[first + $k * SPACING][p], tile[first + $k * SPACING][i]);
            #end
            #for k in 0..4
            if (first + $k * SPACING != p) & (max(i, first + $k * SPACING) > p) {
                tile[first + $k * SPACING][i] = updated[$k];
            }
            #end
        }
    }
    workgroupBarrier();
    for (var j = first; j < TILE; j += SPACING) {
        let found = tile[j][i];
        if i == j && i < size {
            report_pivot(a, top + i, found, boost);
            factors_set(place(a.block, top + i, top + i), boosted(a, found, boost));
        }
        let value = t_mul(t_neg(found), reciprocals[min(min(i, j), size - 1u)]);
        let unit = t_select(t_zero(), t_one(), i == j);
        tile[j][i] = t_select(unit, value, i < j);
        tile[TILE + i][j] = t_select(unit, value, i > j);
        set_entry(triangle_of(a, i < j), top + max(i, j), top + min(i, j), value);
    }
    workgroupBarrier();
}

// One invocation finishes one row of L or one column of U.
fn factor_panel(task: u32, a: Square, top: u32, lane: u32) {
    invert_tile(a, top, lane);
    for (var line = lane; line < a.lower + a.upper; line += WORKGROUP) {
        let is_upper = line >= a.lower;
        let triangle = triangle_of(a, is_upper);
        let row = top + TILE + line - select(0u, a.lower, is_upper);
        if row >= a.rows || triangle.mirrored {
            continue;
        }
        var given: array<T, TILE>;
        var is_empty = true;
        #for k in 0..TILE
        given[$k] = entry_of(triangle, row, top + $k);
        is_empty = is_empty & t_is_zero(given[$k]);
        #end
        if is_empty {
            continue;
        }
        let slots = start_line(task, a, is_upper, row);
        for (var c = 0u; c < TILE; c++) {
            let inverse = select(0u, TILE, is_upper) + c;
            var sums = array<T, 2>();
            #loop k in 0..TILE
            sums[$k % 2u] = t_fma(given[$k], tile[inverse][$k], sums[$k % 2u]);
            #end
            let sum = t_add(sums[0], sums[1]);
            let value = t_mul(sum, reciprocals[c]);
            set_entry(triangle, row, top + c, value);
            note_entry(task, a, is_upper, slots, c, sum, value);
        }
    }
}
