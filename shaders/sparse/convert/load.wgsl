// The row and the column of each slot of a layout, and a flag for those that hold an entry. One invocation owns a slot.

#use sparse/layout/$layout

#param element_words: u32
// The words of a real or an imaginary part.
#param part_words: u32
// Empty, unless zeros count as padding.
#read values: u32
#write slot_rows: u32
#write slot_columns: u32
#write flags: u32

fn is_zero(slot: u32) -> bool {
    var bits = 0u;
    for (var word = 0u; word < params.element_words; word++) {
        let holds_sign = (word + 1u) % params.part_words == 0u;
        bits |= values_at(slot * params.element_words + word) << u32(holds_sign);
    }
    return bits == 0u;
}

fn run(group: u32, lane: u32) {
    let slot = group * WORKGROUP + lane;
    if slot >= flags_len() {
        return;
    }
    let place = place_of(slot);
    slot_rows_set(slot, place.x);
    slot_columns_set(slot, place.y);
    flags_set(slot, u32(place.y != NOWHERE && (values_len() == 0u || !is_zero(slot))));
}
