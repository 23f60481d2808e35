// A compaction that also notes where each kept element was.

#write indices: u32

fn on_kept(index: u32, before: u32) { indices_set(before, index); }
fn on_dropped(index: u32, before: u32, item: T) {}
