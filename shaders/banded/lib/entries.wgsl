// One invocation for each entry of each task's result.

#use banded/lib/task

// The largest result.
#param rows: u32
#param columns: u32

struct Entry {
    task: u32,
    row: u32,
    column: u32,
}

fn entry_for(group: u32, lane: u32) -> Entry {
    let index = group * WORKGROUP + lane;
    let line = index / params.rows;
    return Entry(line / params.columns, index % params.rows, line % params.columns);
}
