// A partition: the elements that fail the test go to a second array, in order.

#write rest: T

fn on_kept(index: u32, before: u32) {}
fn on_dropped(index: u32, before: u32, item: T) { rest_set(index - before, item); }
