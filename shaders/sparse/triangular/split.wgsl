// One part of a strict triangle: its inner entries with ones on the diagonal, or its other entries.
// An invocation owns the entry and the row that have its number.

#use sparse/pattern m=a

#param takes_inner: u32
#read values: T
// The inner entries before each entry, and then all of them.
#read before: u32
#write part_offsets: u32
#write part_columns: u32
#write part_values: T

// The entries of the part that come before an entry, without the diagonal.
fn place_of(entry: u32) -> u32 { return select(entry - before_at(entry), before_at(entry), params.takes_inner != 0u); }

fn put(place: u32, column: u32, value: T) {
    part_columns_set(place, column);
    part_values_set(place, value);
}

fn run(group: u32, lane: u32) {
    let index = group * WORKGROUP + lane;
    if index <= a_rows() {
        part_offsets_set(index, place_of(a_offsets_at(index)) + index * params.takes_inner);
    }
    if index < a_rows() && params.takes_inner != 0u {
        put(place_of(a_seek(index, index)) + index, index, t_one());
    }
    if index < a_entries() && place_of(index + 1u) != place_of(index) {
        let column = a_columns_at(index);
        var diagonals = 0u;
        if params.takes_inner != 0u {
            let row = a_row_of(index);
            diagonals = row + u32(column > row);
        }
        put(place_of(index) + diagonals, column, values_at(index));
    }
}
