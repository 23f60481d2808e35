// Places the entries of A, or those of B, in the union of their patterns. One invocation places one.
//
// An entry comes after the entries of A before its place, and the new entries of B before its place.

#use sparse/pattern m=a
#use sparse/pattern m=b

#param places_b: u32
// For each entry of B, how many before it A lacks.
#read new_before: u32
#write columns: u32
// For each entry of the union, the entry that was placed there.
#write sources: u32

fn run(group: u32, lane: u32) {
    let entry = group * WORKGROUP + lane;
    if entry >= select(a_entries(), b_entries(), params.places_b != 0u) {
        return;
    }
    var column: u32;
    var place: u32;
    if params.places_b != 0u {
        column = b_columns_at(entry);
        place = a_seek(b_row_of(entry), column) + new_before_at(entry);
    } else {
        column = a_columns_at(entry);
        place = entry + new_before_at(b_seek(a_row_of(entry), column));
    }
    columns_set(place, column);
    sources_set(place, entry);
}
