// Copies or adds blocks, whose rows may be permuted. In reverse, each block goes the other way.
//
// One invocation owns one entry. Traffic: each block once. A task's details are:
//
// x, y  where in `places` the permutation of the source's rows starts, and that of the destination's; or IN_ORDER
// z, w  the first and the last diagonal that is copied, as the column less the row

#use banded/lib/entries

#param reverse: u32
#param add: u32
#read places: u32
#read source: T
#write destination: T

const IN_ORDER = 0xffffffffu;

// `first` is the entry of `places` for the block's first row.
fn permuted_place(block: Block, first: u32, entry: Entry) -> u32 {
    if first == IN_ORDER {
        return place(block, entry.row, entry.column);
    }
    return place(block, places_at(first + entry.row), entry.column);
}

fn run(group: u32, lane: u32) {
    let entry = entry_for(group, lane);
    if entry.task >= params.task_count {
        return;
    }
    let read = task_part(entry.task, 0u);
    let written = task_part(entry.task, 1u);
    let details = task_part(entry.task, 2u);
    let diagonal = i32(entry.column) - i32(entry.row);
    let is_copied = diagonal >= bitcast<i32>(details.z) && diagonal <= bitcast<i32>(details.w);
    if entry.row >= read.w || entry.column >= written.w || !is_copied {
        return;
    }
    let one_way = vec2u(permuted_place(block_of(read), details.x, entry), permuted_place(block_of(written), details.y, entry));
    let ends = select(one_way, one_way.yx, params.reverse != 0u);
    var value = source_at(ends.x);
    if params.add != 0u {
        value = t_add(destination_at(ends.y), value);
    }
    destination_set(ends.y, value);
}
