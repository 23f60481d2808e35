// DIA: whole diagonals, one after another, each with a slot for every row. Zeros fill the gaps.

#use sparse/layout/entry
#use lib/partition_point name=diagonals_below Needle=i32 precedes=is_below

#param height: u32
// Column minus row, ascending as signed numbers.
#read diagonals: u32

fn is_below(index: u32, diagonal: i32) -> bool { return bitcast<i32>(diagonals_at(index)) < diagonal; }

fn slot_of(entry: Entry) -> u32 {
    return diagonals_below(diagonals_len(), bitcast<i32>(entry.column - entry.row)) * params.height + entry.row;
}

fn place_of(slot: u32) -> vec2u {
    let row = slot % params.height;
    return vec2u(row, row + diagonals_at(slot / params.height));
}
