// A = L D U in place, for bands whose window one workgroup can update.
//
// One workgroup owns one matrix, and a step is one panel. Traffic: the band is read once and written
// once, while the window stays in the cache.

#use banded/factor/panel
#use banded/factor/patch
#use banded/lib/steps

// The panel is read where it lies, so nothing is packed.
fn start_line(task: u32, a: Square, is_upper: bool, line: u32) -> vec2u { return vec2u(); }
fn note_entry(task: u32, a: Square, is_upper: bool, slots: vec2u, k: u32, with_pivot: T, value: T) {}

fn row_in_slot(window: Window, slot: u32) -> u32 { return window.top + TILE + slot; }
fn column_in_slot(window: Window, slot: u32) -> u32 { return window.top + TILE + slot; }

fn left_entry(window: Window, slot: u32, k: u32) -> T {
    return entry_of(triangle_of(window.a, false), row_in_slot(window, slot), window.top + k);
}

fn right_entry(window: Window, slot: u32, k: u32) -> T {
    let entry = entry_of(triangle_of(window.a, true), column_in_slot(window, slot), window.top + k);
    return t_mul(diagonal_of(window.a, window.top + k), entry);
}

fn run(group: u32, lane: u32) {
    let a = square_of(group);
    for (var top = params.first_step * TILE; top < min(params.end_step * TILE, a.rows); top += TILE) {
        factor_panel(group, a, top, lane);
        storageBarrier();
        let window = Window(group, a, top, min(vec2u(a.lower, a.upper), vec2u(a.rows - min(a.rows, top + TILE))));
        for (var item = lane; item < patches_of(window).x * patches_of(window).y; item += WORKGROUP) {
            update_patch(window, item);
        }
        storageBarrier();
        workgroupBarrier();
    }
}
