// A workgroup factors the TILE rows and columns from `top`.
//
// The diagonal tile is left holding D and the inverses of its parts of L and U, so that the rest of the
// panel, and every later sweep, needs only products.

#use banded/factor/pivots

// By columns.
var<workgroup> tile: array<T, TILE * TILE>;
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
        tile[e] = t_select(value, t_one(), i == j);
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
        #for k in 0..TILE
        given[$k] = entry_of(triangle, row, top + $k);
        #end
        let steps = select(vec2u(1u, TILE), vec2u(TILE, 1u), is_upper);
        for (var c = 0u; c < TILE; c++) {
            var sum = t_zero();
            #for k in 0..TILE
            sum = t_fma(given[$k], t_select(t_zero(), tile[$k * steps.x + c * steps.y], $k <= c), sum);
            #end
            set_entry(triangle, row, top + c, t_mul(sum, reciprocals[c]));
        }
    }
}
