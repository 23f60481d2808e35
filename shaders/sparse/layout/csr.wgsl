// CSR, whose slots are the pattern's entries. An invocation that goes through them in order rarely searches for a row.

#use sparse/pattern m=a

var<private> latest_row: u32;
var<private> latest_end: u32;

fn place_of(slot: u32) -> vec2u {
    if slot >= latest_end {
        latest_row++;
        if latest_end == 0u || slot >= a_offsets_at(latest_row + 1u) {
            latest_row = a_row_of(slot);
        }
        latest_end = a_offsets_at(latest_row + 1u);
    }
    return vec2u(latest_row, a_columns_at(slot));
}
