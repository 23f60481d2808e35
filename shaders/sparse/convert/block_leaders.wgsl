// Flags each entry that comes first in its row of a block, unless the block's row above has an entry too.
// So every block has a leader, and a full one has no other. One invocation looks at one entry.

#use sparse/pattern m=a
#use lib/scramble

#param side: u32
// With fewer flags than entries, each is for an entry drawn at random.
#write flags: u32

fn leads(entry: u32) -> bool {
    let row = a_row_of(entry);
    let left = a_columns_at(entry) / params.side * params.side;
    if entry > a_offsets_at(row) && a_columns_at(entry - 1u) >= left {
        return false;
    }
    if row % params.side == 0u {
        return true;
    }
    let above = a_seek(row - 1u, left);
    return above == a_offsets_at(row) || a_columns_at(above) - left >= params.side;
}

fn run(group: u32, lane: u32) {
    let index = group * WORKGROUP + lane;
    if index < flags_len() {
        flags_set(index, u32(leads(select(index, scramble(index) % a_entries(), flags_len() < a_entries()))));
    }
}
