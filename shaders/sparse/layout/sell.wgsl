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

// Where a row's slots and columns are, in terms that suit both narrow and wide slices.
struct Row {
    len: u32,
    first_slot: u32,
    first_word: u32,
    word_step: u32,
    shift: u32,
    // Every bit of a column's offset.
    padding: u32,
    least_column: u32,
}

fn slice_row(row: u32) -> Row {
    let slice = slice_at(row / SLICE);
    let narrow = u32(slice.least_column != NOWHERE);
    return Row(
        slice.width,
        slice.first_slot * SLICE + row % SLICE,
        slice.first_word * WORD_RUN + ((row % SLICE) >> narrow),
        SLICE >> narrow,
        16u * (row & narrow),
        select(NOWHERE, NARROW_PADDING, narrow != 0u),
        slice.least_column * narrow,
    );
}

fn offset_in(row: Row, position: u32) -> u32 {
    return (words_at(row.first_word + position * row.word_step) >> row.shift) & row.padding;
}

fn slot_of(entry: Entry) -> u32 {
    let row = slice_row(entry.row);
    return select(NOWHERE, row.first_slot + entry.position * SLICE, entry.position < row.len);
}

fn starts_by(index: u32, slot: u32) -> bool { return slice_at(index).first_slot <= slot / SLICE; }

fn place_of(slot: u32) -> vec2u {
    let index = (slices_started(slices_len(), slot) - 1u) * SLICE + slot % SLICE;
    let row = slice_row(index);
    let offset = offset_in(row, (slot - row.first_slot) / SLICE);
    return vec2u(index, select(row.least_column + offset, NOWHERE, offset == row.padding));
}
