// Subtracts a panel's product from the window that follows it. The kernel says which rows and columns the
// window has, by `row_in_slot` and `column_in_slot`, and what the panel holds, by `left_entry` and `right_entry`.
//
// An item is PATCH_ROWS by PATCH_COLUMNS entries, summed in registers. Its rows are spread over the window,
// so that neighbouring items read neighbouring words. The panel comes through the cache.

#use banded/lib/square

struct Window {
    task: u32,
    a: Square,
    // The panel's first row and column.
    top: u32,
    size: vec2u,
}

fn patches_of(window: Window) -> vec2u {
    let sides = vec2u(PATCH_ROWS, PATCH_COLUMNS);
    return (window.size + sides - 1u) / sides;
}

fn update_patch(window: Window, item: u32) {
    let spacing = patches_of(window).x;
    let first = vec2u(item % spacing, item / spacing * PATCH_COLUMNS);
    var sums = array<array<T, PATCH_ROWS>, PATCH_COLUMNS>();
    for (var k = 0u; k < TILE; k += PATCH_DEPTH) {
        #loop d in 0..PATCH_DEPTH
        {
            var left: array<T, PATCH_ROWS>;
            #for r in 0..PATCH_ROWS
            left[$r] = left_entry(window, first.x + $r * spacing, k + $d);
            #end
            #loop c in 0..PATCH_COLUMNS
            {
                let right = right_entry(window, first.y + $c, k + $d);
                #loop r in 0..PATCH_ROWS
                sums[$c][$r] = t_fma(left[$r], right, sums[$c][$r]);
                #end
            }
            #end
        }
        #end
    }

    var rows: array<u32, PATCH_ROWS>;
    var columns: array<u32, PATCH_COLUMNS>;
    #for r in 0..PATCH_ROWS
    rows[$r] = row_in_slot(window, first.x + $r * spacing);
    #end
    #loop c in 0..PATCH_COLUMNS
    columns[$c] = column_in_slot(window, first.y + $c);
    #loop r in 0..PATCH_ROWS
    sums[$c][$r] = t_sub(factors_at(place(window.a.block, rows[$r], columns[$c])), sums[$c][$r]);
    #end
    #end
    #for c in 0..PATCH_COLUMNS
    #for r in 0..PATCH_ROWS
    if (first.x + $r * spacing < window.size.x) & (first.y + $c < window.size.y) & is_stored(window.a, rows[$r], columns[$c]) {
        factors_set(place(window.a.block, rows[$r], columns[$c]), sums[$c][$r]);
    }
    #end
    #end
}
