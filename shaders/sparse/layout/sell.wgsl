// Sliced ELL: see `slice`. A row's entries past its slice's width are held elsewhere.

#use sparse/layout/entry
#use sparse/layout/slice
#use lib/partition_point name=slices_started Needle=u32 precedes=starts_by

#read slices: vec4u
#read words: u32

fn slice_at(index: u32) -> Slice {
    let fields = slices_at(index);
    return Slice(fields.x, fields.y, fields.z, fields.w);
}

fn slot_in(slice: Slice, row: u32, position: u32) -> u32 {
    return (slice.first_slot + position) * SLICE + row % SLICE;
}

fn column_in(slice: Slice, row: u32, position: u32) -> u32 {
    let narrow = u32(slice.least_column != NOWHERE);
    let word = words_at((slice.first_word + (position >> narrow)) * SLICE + row % SLICE);
    let half = (word >> (16u * (position & 1u))) & 0xffffu;
    return select(word, select(slice.least_column + half, NOWHERE, half == NARROW_PADDING), narrow != 0u);
}

fn slot_of(entry: Entry) -> u32 {
    let slice = slice_at(entry.row / SLICE);
    return select(NOWHERE, slot_in(slice, entry.row, entry.position), entry.position < slice.width);
}

fn starts_by(index: u32, slot: u32) -> bool { return slice_at(index).first_slot <= slot / SLICE; }

fn place_of(slot: u32) -> vec2u {
    let index = slices_started(slices_len(), slot) - 1u;
    let slice = slice_at(index);
    let row = index * SLICE + slot % SLICE;
    return vec2u(row, column_in(slice, row, slot / SLICE - slice.first_slot));
}
