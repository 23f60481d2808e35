// Turns what sparse/edit/sizes gathered into sizes. One invocation owns a line.
//
// A sum becomes a mean. A largest size is rounded down to a power of two, and joins the extremes.

#use lib/log_size

#read counts: u32
#write sizes: u32
// word 0  the largest size
// word 1  the complement of the least size
// word 2  1 if some line holds only zeros
#atomic extremes: u32

fn raise(index: u32, value: u32) {
    if atomicLoad(&extremes_data[extremes_index(index)]) < value {
        atomicMax(&extremes_data[extremes_index(index)], value);
    }
}

fn run(group: u32, lane: u32) {
    let line = group * WORKGROUP + lane;
    if line >= sizes_len() {
        return;
    }
    if counts_len() != 0u {
        let count = i32(counts_at(line));
        sizes_set(line, select(0u, bitcast<u32>(bitcast<i32>(sizes_at(line)) / max(count, 1)) + LOG_OF_ONE, count != 0));
        return;
    }
    let size = sizes_at(line) / OCTAVE * OCTAVE;
    sizes_set(line, size);
    if size == 0u {
        raise(2u, 1u);
    } else {
        raise(0u, size);
        raise(1u, ~size);
    }
}
