// How a workgroup's lanes share out tiles. A tile is a system, or a part of a long one, and has a team of lanes.
// Each member takes a run of ITEMS items: rows, or the links that the level below left. The kernel defines ITEMS.

#use banded/tridiagonal/system

// A team has 2^`team_bits` members.
#param team_bits: u32
// The tiles of the longest system.
#param tiles: u32
// An item stands for 2^`item_bits` rows.
#param item_bits: u32

struct Tile {
    system: System,
    // The system's place in this launch, and the tile's place in the system.
    index: u32,
    part: u32,
    // The first item, and how many there are. A tile past the end has none.
    first: u32,
    items: u32,
}

fn teams() -> u32 {
    return WORKGROUP >> params.team_bits;
}

// Neighbouring teams take the same part of neighbouring systems, which suits interleaved ones.
fn tile_of(group: u32, team: u32) -> Tile {
    let number = group * teams() + team;
    let part = number / params.count;
    let index = number - part * params.count;
    let system = system_at(index);
    let items = ((system.len - 1u) >> params.item_bits) + 1u;
    let size = ITEMS << params.team_bits;
    let first = min(part * size, items);
    return Tile(system, index, part, first, min(items - first, size));
}

fn team_of(lane: u32) -> u32 {
    return lane & (teams() - 1u);
}

// Members are in bit-reversed order, so that neighbouring runs are a power of two lanes apart at each level of the tree.
fn member_of(lane: u32) -> u32 {
    return (reverseBits(lane) >> (32u - countTrailingZeros(WORKGROUP))) & ~(0xffffffffu << params.team_bits);
}
