// Colours the vertices whose turn has come. One invocation owns a vertex.

#use sparse/graph/vertices

// For an independent set. Colour 1 then stands for all but 0, and a vertex beside one with colour 0 need not wait.
#param first_colour_only: u32
// Set to 1 if any vertex is left.
#atomic unfinished: u32

fn run(group: u32, lane: u32) {
    let vertex = group * WORKGROUP + lane;
    if vertex >= colours_len() || colours_at(vertex) != NOWHERE {
        return;
    }
    let waits = atomicExchange(&notes_data[note_index(vertex, WAITS)], 0u) != 0u;
    let taken = atomicLoad(&notes_data[note_index(vertex, TAKEN)]);
    if params.first_colour_only != 0u && (taken & 1u) != 0u {
        colours_set(vertex, 1u);
        return;
    }
    if taken == 0xffffffffu {
        atomicAdd(&notes_data[note_index(vertex, WINDOW)], 32u);
        atomicStore(&notes_data[note_index(vertex, TAKEN)], 0u);
    } else if !waits {
        colours_set(vertex, atomicLoad(&notes_data[note_index(vertex, WINDOW)]) + firstTrailingBit(~taken));
        return;
    }
    atomicStore(&unfinished_data[unfinished_index(0u)], 1u);
}
