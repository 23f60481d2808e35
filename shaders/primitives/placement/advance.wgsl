// Moves the start of each run past its items. One workgroup does it, with a lane for each run.

#read lengths: u32
#write starts: u32

fn run(group: u32, lane: u32) {
    if lane < starts_len() {
        starts_set(lane, starts_at(lane) + lengths_at(lane));
    }
}
