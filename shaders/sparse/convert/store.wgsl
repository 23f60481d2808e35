// Moves an element for each entry of a matrix in compressed rows to the entry's slot in a layout.
//
// One invocation moves one element, word by word. Traffic: each array once, and searches through the cache.

#use sparse/pattern m=a
#use sparse/layout/$layout

#param element_words: u32
#read source: u32
#write destination: u32

fn run(group: u32, lane: u32) {
    let entry = group * WORKGROUP + lane;
    if entry >= a_entries() {
        return;
    }
    let row = a_row_of(entry);
    let slot = slot_of(Entry(row, a_columns_at(entry), entry - a_offsets_at(row), a_row_len(row)));
    if slot == NOWHERE {
        return;
    }
    for (var word = 0u; word < params.element_words; word++) {
        destination_set(slot * params.element_words + word, source_at(entry * params.element_words + word));
    }
}
