// A workgroup factors the TILE rows and columns from `top`.
//
// The diagonal tile is left holding D and the inverses of its parts of L and U, so that the rest of the
// panel, and every later sweep, needs only products. The kernel sees each line that is not zero,
// through `start_line` and `note_entry`.

#use banded/factor/pivots

// The diagonal tile by columns, of which the inverse of U is kept. The inverse of L follows, by rows.
var<workgroup> tile: array<T, 2u * TILE * TILE>;
var<workgroup> reciprocals: array<T, TILE>;

fn set_entry(triangle: Triangle, row: u32, column: u32, value: T) {
    if holds(triangle, row, column) && !triangle.mirrored {
        factors_set(place(triangle.block, row, column), value);
    }
}

// Gauss-Jordan steps on each triangle. Scaling each pivot's own row and column is left to the end.
fn invert_tile(a: Square, top: u32, lane: u32) {
    let scale = matrix_scale();
    let size = min(TILE, a.rows - top);
    // An invocation's entries are all in one row.
    let i = lane % TILE;
    for (var j = lane / TILE; j < TILE; j += WORKGROUP / TILE) {
        let entry = entry_of(triangle_of(a, i < j), top + max(i, j), top + min(i, j));
        tile[j * TILE + i] = t_select(entry, diagonal_of(a, top + i), i == j);
    }
    for (var p = 0u; p < size; p++) {
        // The pivot's owner has just finished it.
        if lane == (p * TILE + p) % WORKGROUP {
            reciprocals[p] = t_div(t_one(), boosted(a, tile[p * TILE + p], scale));
        }
        workgroupBarrier();
        let multiplier = t_mul(tile[p * TILE + i], t_neg(reciprocals[p]));
        for (var first = 0u; first < TILE; first += WORKGROUP / TILE) {
            let j = first + lane / TILE;
            if i != p && j != p && max(i, j) > p && j < TILE {
                tile[j * TILE + i] = t_fma(multiplier, tile[j * TILE + p], tile[j * TILE + i]);
            }
        }
    }
    workgroupBarrier();
    for (var j = lane / TILE; j < TILE; j += WORKGROUP / TILE) {
        let found = tile[j * TILE + i];
        if i == j && i < size {
            report_pivot(a, top + i, found, scale);
            factors_set(place(a.block, top + i, top + i), boosted(a, found, scale));
        }
        let value = t_mul(t_neg(found), reciprocals[min(min(i, j), size - 1u)]);
        let unit = t_select(t_zero(), t_one(), i == j);
        tile[j * TILE + i] = t_select(unit, value, i < j);
        tile[(TILE + i) * TILE + j] = t_select(unit, value, i > j);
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
            let inverse = (select(0u, TILE, is_upper) + c) * TILE;
            var sums = array<T, 2>();
            // The inverse is zero past its diagonal.
            #for run in 0..TILE_RUNS
            if $run * 4u <= c {
                #for k in 0..4
                sums[$k % 2u] = t_fma(given[$run * 4u + $k], tile[inverse + $run * 4u + $k], sums[$k % 2u]);
                #end
            }
            #end
            let sum = t_add(sums[0], sums[1]);
            let value = t_mul(sum, reciprocals[c]);
            set_entry(triangle, row, top + c, value);
            note_entry(task, a, is_upper, slots, c, sum, value);
        }
    }
}
