// One invocation for each entry of each task's result.

#use banded/lib/task

// The largest result.
#param rows: u32
#param columns: u32
// Neighbouring invocations take the same entry of 2^`interleaving` tasks.
#param interleaving: u32

struct Entry {
    task: u32,
    row: u32,
    column: u32,
}

fn entry_for(group: u32, lane: u32) -> Entry {
    let invocation = group * WORKGROUP + lane;
    let index = invocation >> params.interleaving;
    let line = index / params.rows;
    let task = ((line / params.columns) << params.interleaving) + invocation - (index << params.interleaving);
    return Entry(task, index % params.rows, line % params.columns);
}
