// A block of a dense matrix: `width` whole columns, one after another.

#use sparse/layout/entry

#param height: u32
#param first_column: u32
#param width: u32

fn slot_of(entry: Entry) -> u32 {
    let column = entry.column - params.first_column;
    return select(NOWHERE, column * params.height + entry.row, column < params.width);
}

fn place_of(slot: u32) -> vec2u { return vec2u(slot % params.height, params.first_column + slot / params.height); }
