// A = L D U in place, for bands whose window one workgroup can update.
//
// One workgroup owns one matrix, and a step is one panel. Traffic: the band is read once and written
// once, while the window stays in the cache.

#use banded/factor/panel
#use banded/factor/update
#use banded/lib/steps

fn run(group: u32, lane: u32) {
    let a = square_of(group);
    for (var top = params.first_step * TILE; top < min(params.end_step * TILE, a.rows); top += TILE) {
        factor_panel(group, a, top, lane);
        storageBarrier();
        let patches = patches_of(window_of(a, top));
        for (var item = lane; item < patches.x * patches.y; item += WORKGROUP) {
            update_patch(a, top, item);
        }
        storageBarrier();
        workgroupBarrier();
    }
}
