// Appends a panel's multipliers to the rows of L, at the column that the rank has reached.
// One invocation owns one row. Traffic: up to five words of each row.

#use bits/block x=lower

#param words: u32
#read rank: u32
#read multipliers: u32
#write lower: u32

fn run(group: u32, lane: u32) {
    let row = group * WORKGROUP + lane;
    if row >= multipliers_len() / 4u {
        return;
    }
    let shift = rank_at(0u) % 32u;
    var carried = 0u;
    for (var part = 0u; part < min(5u, params.words - rank_at(0u) / 32u); part++) {
        let bits = select(0u, multipliers_at(row * 4u + min(part, 3u)), part < 4u);
        let index = lower_row(0u, row) + rank_at(0u) / 32u + part;
        lower_set(index, lower_at(index) | (bits << shift) | carried);
        carried = (bits >> 1u) >> (31u - shift);
    }
}
