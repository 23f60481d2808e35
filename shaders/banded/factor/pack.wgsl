// A workgroup writes the packed panel of its task.

#use banded/factor/packed access=write

var<workgroup> line_counts: array<atomic<u32>, 2>;

// A barrier must follow.
fn start_packing(lane: u32) {
    if lane <= RIGHT {
        atomicStore(&line_counts[lane], 0u);
    }
}

fn claim_slot(task: u32, side: u32, line: u32) -> u32 {
    let slot = atomicAdd(&line_counts[side], 1u);
    lines_set(line_at(task, side, slot), line);
    return slot;
}

fn pack_entry(task: u32, side: u32, slot: u32, k: u32, value: T) {
    panels_set(panel_at(task, side, slot, k), value);
}

fn finish_packing(task: u32, lane: u32) {
    workgroupBarrier();
    if lane <= RIGHT {
        lines_set(line_count_at(task, lane), atomicLoad(&line_counts[lane]));
    }
}
