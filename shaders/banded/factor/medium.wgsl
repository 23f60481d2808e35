// A = L D U, for bands whose window fits in the registers of a workgroup. Each diagonal tile is left holding
// D and the inverses of its parts of L and U, so that a sweep needs only products.
//
// One workgroup owns one matrix, and a step is TILE columns. The window is PATCH x PATCH tiles, and an invocation holds
// the same entry of each. Traffic: the band is read once and written once.

#use banded/factor/pivots
#use banded/factor/given
#use banded/lib/steps

const SPAN = PATCH * TILE;
const LAST = PATCH - 1u;

// The pivot's column of the window and then its row. Even and odd pivots have their own.
var<workgroup> edges: array<array<T, 2u * SPAN>, 2>;
var<workgroup> reciprocals: array<T, TILE>;

// By columns.
alias Window = array<array<T, PATCH>, PATCH>;

fn is_held(a: Square, row: u32, column: u32) -> bool {
    let upper = select(a.upper, 0u, is_hermitian(a));
    return (max(row, column) < a.rows) & (row + upper - column <= a.lower + upper);
}

fn load(a: Square, block: Block, is_in_place: bool, row: u32, column: u32) -> T {
    var value = t_zero();
    if is_held(a, row, column) & is_in_place {
        value = factors_at(place(block, row, column));
    }
    if is_held(a, row, column) & !is_in_place {
        value = source_at(place(block, row, column));
    }
    return value;
}

fn store(a: Square, row: u32, column: u32, value: T) {
    if is_held(a, row, column) {
        factors_set(place(a.block, row, column), value);
    }
}

// Eliminates with pivot `p` of the first tile, where the invocation holds row `i` and column `j`. In that tile it is a
// Gauss-Jordan step on each triangle. Scaling the pivot's own row and column is left to the end.
fn eliminate(a: Square, boost: Boost, window: ptr<function, Window>, p: u32, i: u32, j: u32) {
    if j == p {
        #for r in 0..PATCH
        edges[p % 2u][i + $r * TILE] = (*window)[0][$r];
        #end
    }
    if i == p {
        #for c in 0..PATCH
        edges[p % 2u][SPAN + j + $c * TILE] = (*window)[$c][0];
        #end
        if j == p {
            reciprocals[p] = t_div(t_one(), boosted(a, (*window)[0][0], boost));
        }
    }
    workgroupBarrier();
    let scale = t_neg(reciprocals[p]);
    var left: array<T, PATCH>;
    #loop r in 0..PATCH
    left[$r] = t_mul(edges[p % 2u][i + $r * TILE], scale);
    #end
    #loop c in 0..PATCH
    {
        // Right of its diagonal, a Hermitian matrix's row is its column's mirror image.
        let is_mirrored = is_hermitian(a) & (($c != 0u) | (j > p));
        let entry = edges[p % 2u][select(SPAN, 0u, is_mirrored) + j + $c * TILE];
        let right = t_select(entry, t_conj(entry), is_mirrored);
        #loop r in 0..PATCH
        {
            let is_past = (($r != 0u) | (i > p)) & (($c != 0u) | (j > p));
            if is_past | (($r + $c == 0u) & (i != p) & (j != p) & (max(i, j) > p)) {
                (*window)[$c][$r] = t_fma(left[$r], right, (*window)[$c][$r]);
            }
        }
        #end
    }
    #end
}

fn run(group: u32, lane: u32) {
    let stored = square_of(group);
    let a = with_lower_stored(stored);
    let given = given_block(group, stored);
    let is_in_place = source_len() == 0u;
    let boost = matrix_boost();
    let i = lane % TILE;
    let j = lane / TILE % TILE;
    let first = params.first_step * TILE;
    let end = params.end_step * TILE;

    // A later launch takes up the window that the one before it left.
    var window: Window;
    var start = given;
    if first != 0u {
        start = a.block;
    }
    #loop c in 1..PATCH
    #loop r in 1..PATCH
    window[$c - 1u][$r - 1u] = load(a, start, is_in_place | (first != 0u), first + i + ($r - 1u) * TILE, first + j + ($c - 1u) * TILE);
    #end
    #end
    for (var top = first; top < min(end, a.rows); top += TILE) {
        #loop k in 0..PATCH
        window[LAST][$k] = load(a, given, is_in_place, top + i + $k * TILE, top + j + LAST * TILE);
        if $k != LAST {
            window[$k][LAST] = load(a, given, is_in_place, top + i + LAST * TILE, top + j + $k * TILE);
        }
        #end
        for (var p = 0u; p < min(TILE, a.rows - top); p++) {
            eliminate(a, boost, &window, p, i, j);
        }

        var corner = t_mul(t_neg(window[0][0]), reciprocals[min(i, j)]);
        if i == j && top + i < a.rows {
            report_pivot(a, top + i, window[0][0], boost);
            corner = boosted(a, window[0][0], boost);
        }
        store(a, top + i, top + j, corner);
        #loop k in 1..PATCH
        store(a, top + i + $k * TILE, top + j, t_mul(window[0][$k], reciprocals[j]));
        store(a, top + i, top + j + $k * TILE, t_mul(window[$k][0], reciprocals[i]));
        #end
        #loop c in 1..PATCH
        #loop r in 1..PATCH
        window[$c - 1u][$r - 1u] = window[$c][$r];
        #end
        #end
        workgroupBarrier();
    }
    if end < a.rows {
        #loop c in 1..PATCH
        #loop r in 1..PATCH
        store(a, end + i + ($r - 1u) * TILE, end + j + ($c - 1u) * TILE, window[$c - 1u][$r - 1u]);
        #end
        #end
    }
}
