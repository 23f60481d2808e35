// The length of each run from where it and the next start, and 0 after the last run.
// `lengths` has one element for each that was encoded.

#use lib/length

#read starts: u32
#write lengths: u32

fn start_of(run_number: u32) -> u32 {
    if run_number < item_count(starts_len()) {
        return starts_at(run_number);
    }
    return lengths_len();
}

fn run(group: u32, lane: u32) {
    let index = group * WORKGROUP + lane;
    if index < lengths_len() {
        lengths_set(index, start_of(index + 1u) - start_of(index));
    }
}
