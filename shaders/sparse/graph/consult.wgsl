// Tells the later end of each edge what the earlier end has done. One invocation owns an entry, which is an edge both
// ways, so the pattern need not be symmetric.

#use sparse/graph/vertices
#use lib/scramble

#read rows: u32
#read columns: u32

fn run(group: u32, lane: u32) {
    let entry = group * WORKGROUP + lane;
    if entry >= rows_len() {
        return;
    }
    let ends = vec2u(rows_at(entry), columns_at(entry));
    let ordered = select(ends, ends.yx, scramble(ends.x) > scramble(ends.y));
    let later = ordered.y;
    if ends.x == ends.y || colours_at(later) != NOWHERE {
        return;
    }
    let colour = colours_at(ordered.x);
    let bit = colour - atomicLoad(&notes_data[note_index(later, WINDOW)]);
    if colour == NOWHERE {
        atomicStore(&notes_data[note_index(later, WAITS)], 1u);
    } else if bit < 32u {
        atomicOr(&notes_data[note_index(later, TAKEN)], 1u << bit);
    }
}
