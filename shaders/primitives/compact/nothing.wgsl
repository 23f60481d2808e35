// A compaction with no second output. `before` counts the elements kept before `index`.

fn on_kept(index: u32, before: u32) {}
fn on_dropped(index: u32, before: u32, item: T) {}
