// Chooses the width of each slice, and whether it is narrow. One invocation owns a slice.
//
// A slice is as wide as its longest row, unless that would make it mostly padding. It then has its median row's length.

#use sparse/pattern m=a
#use sparse/layout/slice

#param widest: u32
#write widths: u32
#write least_columns: u32
// The runs of words, and the entries past the width.
#write word_counts: u32
#write overhangs: u32

fn median_len(first: u32, end: u32) -> u32 {
    var median = 0u;
    for (var row = first; row < end; row++) {
        var as_long = 0u;
        for (var other = first; other < end; other++) {
            as_long += u32(a_row_len(other) >= a_row_len(row));
        }
        median = select(median, max(median, a_row_len(row)), 2u * as_long >= SLICE);
    }
    return median;
}

fn run(group: u32, lane: u32) {
    let slice = group * WORKGROUP + lane;
    if slice >= least_columns_len() {
        return;
    }
    let first = slice * SLICE;
    let end = min(first + SLICE, a_rows());
    let entries = a_offsets_at(end) - a_offsets_at(first);
    var width = 0u;
    for (var row = first; row < end; row++) {
        width = max(width, a_row_len(row));
    }
    if width > 2u * entries / (end - first) + 8u {
        width = median_len(first, end);
    }
    width = min(width, params.widest);

    var least = NOWHERE;
    var greatest = 0u;
    var held = 0u;
    for (var row = first; row < end; row++) {
        let len = min(a_row_len(row), width);
        if len > 0u {
            least = min(least, a_columns_at(a_offsets_at(row)));
            greatest = max(greatest, a_columns_at(a_offsets_at(row) + len - 1u));
        }
        held += len;
    }
    let narrow = greatest - least < NARROW_PADDING;
    widths_set(slice, width);
    least_columns_set(slice, select(NOWHERE, least, narrow));
    word_counts_set(slice, select(2u * width, width, narrow));
    overhangs_set(slice, entries - held);
}
