// ELL: the first entry of every row, then the second, and so on up to `width`.

#use sparse/layout/entry

#param height: u32
#param width: u32
#read columns: u32

fn slot_of(entry: Entry) -> u32 {
    return select(NOWHERE, entry.position * params.height + entry.row, entry.position < params.width);
}

fn place_of(slot: u32) -> vec2u { return vec2u(slot % params.height, columns_at(slot)); }
