// A merge of keys alone.

fn move_values(lane: u32, start: u32, count: u32, origin: vec3u) {}
