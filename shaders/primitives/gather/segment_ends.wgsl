// The indices are where segments start, and the source is a segment's last element, if it has any.
// With no further start, a segment ends with the values.

fn output_count() -> u32 { return item_count(indices_len()); }

fn source_of(segment: u32) -> u32 {
    var end = value_count();
    if segment + 1u < output_count() {
        end = min(end, indices_at(segment + 1u));
    }
    return select(value_count(), end - 1u, indices_at(segment) < end);
}
