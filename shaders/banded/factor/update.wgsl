// Subtracts the product L D U of the panel at `top` from the window that follows it.
//
// An item is PATCH_ROWS by PATCH_COLUMNS entries, summed in registers. Its rows are spread over the
// window, so that neighbouring items read neighbouring words. The panel comes through the cache.

#use banded/lib/square

fn window_of(a: Square, top: u32) -> vec2u {
    return min(vec2u(a.lower, a.upper), vec2u(a.rows - min(a.rows, top + TILE)));
}

fn patches_of(window: vec2u) -> vec2u {
    let sides = vec2u(PATCH_ROWS, PATCH_COLUMNS);
    return (window + sides - 1u) / sides;
}

fn panel_entry(triangle: Triangle, row: u32, column: u32) -> T {
    let value = factors_at(place(triangle.block, row, column));
    return t_select(t_zero(), t_select(value, t_conj(value), triangle.mirrored), row <= column + triangle.width);
}

fn update_patch(a: Square, top: u32, item: u32) {
    let window = window_of(a, top);
    let spacing = patches_of(window).x;
    let corner = top + TILE;
    let row = corner + item % spacing;
    let column = corner + item / spacing * PATCH_COLUMNS;
    let lower = triangle_of(a, false);
    let upper = triangle_of(a, true);

    var sums: array<array<T, PATCH_ROWS>, PATCH_COLUMNS>;
    #for c in 0..PATCH_COLUMNS
    #for r in 0..PATCH_ROWS
    sums[$c][$r] = factors_at(place(a.block, row + $r * spacing, column + $c));
    #end
    #end
    for (var k = top; k < corner; k++) {
        let pivot = t_neg(diagonal_of(a, k));
        var left: array<T, PATCH_ROWS>;
        #for r in 0..PATCH_ROWS
        left[$r] = panel_entry(lower, row + $r * spacing, k);
        #end
        #for c in 0..PATCH_COLUMNS
        {
            let right = t_mul(pivot, panel_entry(upper, column + $c, k));
            #for r in 0..PATCH_ROWS
            sums[$c][$r] = t_fma(left[$r], right, sums[$c][$r]);
            #end
        }
        #end
    }
    #for c in 0..PATCH_COLUMNS
    #for r in 0..PATCH_ROWS
    {
        let i = row + $r * spacing;
        let j = column + $c;
        let is_stored = !((lower.mirrored & (i > j)) | (upper.mirrored & (i < j)));
        if (i < corner + window.x) & (j < corner + window.y) & is_stored {
            factors_set(place(a.block, i, j), sums[$c][$r]);
        }
    }
    #end
    #end
}
