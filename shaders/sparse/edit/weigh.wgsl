// For each entry off the diagonal its magnitude, or whether that is above a threshold. One invocation owns an entry.

#use sparse/pattern m=a
#use sparse/edit/magnitude

#param threshold: Real
#read values: T
// Either may be empty. An entry on the diagonal has the magnitude 0, and is flagged, as a NaN is.
#write magnitudes: Real
#write flags: u32

fn run(group: u32, lane: u32) {
    let entry = group * WORKGROUP + lane;
    if entry >= a_entries() {
        return;
    }
    let is_diagonal = a_row_of(entry) == a_columns_at(entry);
    let size = magnitude(values_at(entry));
    if magnitudes_len() != 0u {
        magnitudes_set(entry, real_select(size, real_zero(), is_diagonal));
    }
    if flags_len() != 0u {
        flags_set(entry, u32(is_diagonal || real_is_nan(size) || real_less(params.threshold, size)));
    }
}
