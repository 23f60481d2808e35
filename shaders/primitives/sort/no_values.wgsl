// A sort of keys alone.

const PLACE_SHIFT = 0u;

fn prepare_values(lane: u32) {}
fn hidden_zero() -> u32 { return 0u; }
fn load_values(lane: u32, start: u32, part: u32) {}
fn move_values(lane: u32, start: u32, count: u32) {}
