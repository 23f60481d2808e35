// A workgroup factors the TILE rows and columns from `top`.
//
// The diagonal tile is left holding D and the inverses of its parts of L and U, so that the rest of the
// panel, and every later sweep, needs only products. The kernel sees each line that is not zero,
// through `start_line` and `note_entry`.

#use banded/factor/pivots

// The diagonal tile by columns, of which the inverse of U is kept. The inverse of L follows, by rows.
var<workgroup> tile: array<T, 2u * TILE * TILE>;
var<workgroup> reciprocals: array<T, TILE>;

// Gauss-Jordan steps on each triangle. Scaling each pivot's own row and column is left to the end.
fn invert_tile(task: u32, a: Square, top: u32, lane: u32) {
    for (var e = lane; e < TILE * TILE; e += WORKGROUP) {
        let i = top + e % TILE;
        let j = top + e / TILE;
        tile[e] = t_select(entry_of(triangle_of(a, i < j), max(i, j), min(i, j)), diagonal_of(a, i), i == j);
    }
    let scale = matrix_scale();
    workgroupBarrier();
    let size = min(TILE, a.rows - top);
    for (var p = 0u; p < size; p++) {
        let found = tile[p * TILE + p];
        let pivot = boosted(a, found, scale);
        let reciprocal = t_div(t_one(), pivot);
        for (var e = lane; e < TILE * TILE; e += WORKGROUP) {
            let i = e % TILE;
            let j = e / TILE;
            if i != p && j != p && max(i, j) > p {
                tile[e] = t_fma(t_mul(tile[p * TILE + i], t_neg(reciprocal)), tile[j * TILE + p], tile[e]);
            }
        }
        if lane == 0u {
            reciprocals[p] = reciprocal;
            report_pivot(task, a, top + p, found, scale);
            factors_set(place(a.block, top + p, top + p), pivot);
        }
        workgroupBarrier();
    }
    for (var e = lane; e < TILE * TILE; e += WORKGROUP) {
        let i = e % TILE;
        let j = e / TILE;
        let value = t_mul(t_neg(tile[e]), reciprocals[min(min(i, j), size - 1u)]);
        let unit = t_select(t_zero(), t_one(), i == j);
        tile[e] = t_select(unit, value, i < j);
        tile[(TILE + i) * TILE + j] = t_select(unit, value, i > j);
        set_entry(triangle_of(a, i < j), top + max(i, j), top + min(i, j), value);
    }
    workgroupBarrier();
}

// One invocation finishes one row of L or one column of U.
fn factor_panel(task: u32, a: Square, top: u32, lane: u32) {
    invert_tile(task, a, top, lane);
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
            #for k in 0..TILE
            sums[$k % 2u] = t_fma(given[$k], tile[inverse + $k], sums[$k % 2u]);
            #end
            let sum = t_add(sums[0], sums[1]);
            let value = t_mul(sum, reciprocals[c]);
            set_entry(triangle, row, top + c, value);
            note_entry(task, a, is_upper, slots, c, sum, value);
        }
    }
}
