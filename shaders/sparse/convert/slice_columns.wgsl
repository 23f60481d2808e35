// Writes the slices' descriptions and the words that hold their columns. One invocation writes one of each.

#use sparse/pattern m=a
#use sparse/offsets m=slot
#use sparse/offsets m=word
#use sparse/layout/slice

#read least_columns: u32
#write slices: vec4u
#write words: u32

fn column_at(row: u32, position: u32) -> u32 {
    if row < a_rows() && position < min(a_row_len(row), slot_row_len(row / SLICE)) {
        return a_columns_at(a_offsets_at(row) + position);
    }
    return NOWHERE;
}

fn run(group: u32, lane: u32) {
    let index = group * WORKGROUP + lane;
    if index < slices_len() {
        let least = least_columns_at(index);
        slices_set(index, vec4u(slot_offsets_at(index), word_offsets_at(index), slot_row_len(index), least));
    }
    if index >= words_len() {
        return;
    }
    let slice = word_row_of(index / WORD_RUN);
    let least = least_columns_at(slice);
    let slot = (index - word_offsets_at(slice) * WORD_RUN) << u32(least != NOWHERE);
    let row = slice * SLICE + slot % SLICE;
    if least == NOWHERE {
        words_set(index, column_at(row, slot / SLICE));
    } else {
        let pair = vec2u(column_at(row, slot / SLICE), column_at(row + 1u, slot / SLICE));
        let halves = min(pair - least, vec2u(NARROW_PADDING));
        words_set(index, halves.x | (halves.y << 16u));
    }
}
