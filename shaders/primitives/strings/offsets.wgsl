// Where the strings of one set, or of two sets that share an array of bytes, start and end.

#param first_bytes: u32
#param second_bytes: u32
#read offsets: u32
// Empty if there is one set.
#read second_offsets: u32

// The offsets of both sets as one list. What lies between the sets looks like one more string.
fn boundary(index: u32) -> u32 {
    if index < offsets_len() {
        return min(offsets_at(index), params.first_bytes);
    }
    return params.first_bytes + min(second_offsets_at(index - offsets_len()), params.second_bytes);
}

fn boundary_count() -> u32 {
    return offsets_len() + second_offsets_len();
}

// The start and length of what follows a boundary that is not the last.
fn span_after(index: u32) -> vec2u {
    let start = boundary(index);
    return vec2u(start, max(boundary(index + 1u), start) - start);
}

// The start and length of a string. The second set's are numbered after the first's, and any other is empty.
fn string_span(index: u32) -> vec2u {
    if index < offsets_len() - 1u {
        return span_after(index);
    }
    if index < max(boundary_count(), 2u) - 2u {
        return span_after(index + 1u);
    }
    return vec2u();
}
