// Gives each group the table that codes it in the fewest bits, and counts the symbols of each table for the next
// lengths. Before there are any lengths, a workgroup shares its groups out by how large their symbols are.
//
// One invocation owns one group. A table's weights are twice its counts and one more, so that every symbol gets a code.

#use compress/pack/shape

#read symbols: u32
// Empty in the first round.
#read lengths: u32
#write selectors: u32
// Zeroed before the launch.
#atomic weights: u32

const ENTRIES = TABLES * ALPHABET;

// A symbol's lengths in all the tables. Ten bits leave room for a group's sum.
//
// bits  0..10  table 0 in x, and table 3 in y
// bits 10..20  tables 1 and 4
// bits 20..30  tables 2 and 5
var<workgroup> costs: array<vec2u, ALPHABET>;
var<workgroup> counts: array<atomic<u32>, ENTRIES>;
var<workgroup> sizes: array<u32, WORKGROUP>;

fn costs_of(block: u32, symbol: u32) -> vec2u {
    if lengths_len() == 0u {
        return vec2u(firstLeadingBit(max(symbol, 1u)) + u32(symbol > 1u), 0u);
    }
    var found = vec2u();
    #for k in 0..3
    {
        let index = block * ENTRIES + $k * ALPHABET + symbol;
        found |= vec2u(lengths_at(index), lengths_at(index + 3u * ALPHABET)) << vec2u(10u * $k);
    }
    #end
    return found;
}

fn cheapest(sums: vec2u, tables: u32) -> u32 {
    var best = 0xffffffffu;
    for (var table = 0u; table < tables; table++) {
        let cost = (select(sums.x, sums.y, table >= 3u) >> (table % 3u * 10u)) & 1023u;
        best = min(best, (cost << 3u) | table);
    }
    return best & 7u;
}

fn by_size(lane: u32, groups: u32, tables: u32) -> u32 {
    var smaller = 0u;
    for (var other = 0u; other < groups; other++) {
        smaller += u32(sizes[other] < sizes[lane]);
    }
    return smaller * tables / groups;
}

fn run(group: u32, lane: u32) {
    const_assert TABLES == 6u;
    let shares = (params.group_stride + WORKGROUP - 1u) / WORKGROUP;
    let block = group / shares;
    let first = group % shares * WORKGROUP;
    let shape = shape_of(block);
    if first >= shape.groups {
        return;
    }
    for (var symbol = lane; symbol < shape.alphabet; symbol += WORKGROUP) {
        costs[symbol] = costs_of(block, symbol);
    }
    for (var entry = lane; entry < ENTRIES; entry += WORKGROUP) {
        let is_coded = entry % ALPHABET < shape.alphabet && entry / ALPHABET < shape.tables;
        atomicStore(&counts[entry], u32(first == 0u && is_coded));
    }
    workgroupBarrier();
    let own = symbols_of(block, shape, first + lane);
    var sums = vec2u();
    for (var position = own.x; position < own.y; position++) {
        sums += costs[symbols_at(position)];
    }
    sizes[lane] = sums.x * WORKGROUP + lane;
    workgroupBarrier();
    if first + lane < shape.groups {
        var table = cheapest(sums, shape.tables);
        if lengths_len() == 0u {
            table = by_size(lane, min(shape.groups - first, WORKGROUP), shape.tables);
        }
        selectors_set(block * params.group_stride + first + lane, table);
        for (var position = own.x; position < own.y; position++) {
            atomicAdd(&counts[table * ALPHABET + symbols_at(position)], 2u);
        }
    }
    workgroupBarrier();
    for (var entry = lane; entry < ENTRIES; entry += WORKGROUP) {
        let count = atomicLoad(&counts[entry]);
        if count != 0u {
            atomicAdd(&weights_data[weights_index(block * ENTRIES + entry)], count);
        }
    }
}
