// Walks on through each block's codes to find where its groups start and where it ends. One workgroup owns one block.
//
// All invocations fill a table with what each few bits hold: how many whole codes, and their bits. Then one invocation
// walks, several codes at a step. It takes a code alone near the end of a group, and looks up a long one in the book.

#use compress/unpack/groups

// Half a word for each table and prefix. It is 0 if the first code is long, not valid or the end of the block.
//
// bits 0..4   the bits of all the whole codes in the prefix
// bits 4..8   their number
// bits 8..12  the bits of the first code
var<workgroup> strides: array<u32, TABLES * PREFIXES / 2u>;
var<workgroup> uniform_phase: u32;

fn stride_at(entry: u32) -> u32 {
    return (strides[entry / 2u] >> (entry % 2u * 16u)) & 0xffffu;
}

fn first_code(block: u32, entry: u32) -> u32 {
    let found = look_up(block * TABLES + entry / PREFIXES, entry << (32u - WALK_BITS));
    return select(0u, found.bits << 8u, found.bits <= WALK_BITS && found.symbol != cursor.alphabet - 1u);
}

// Reads only the first codes, which never change.
fn all_codes(entry: u32) -> u32 {
    var stride = stride_at(entry);
    for (var count = 0u; count < WALK_BITS; count++) {
        let taken = stride & 15u;
        let bits = stride_at(entry / PREFIXES * PREFIXES + (entry << taken) % PREFIXES) >> 8u;
        if bits == 0u || taken + bits > WALK_BITS {
            break;
        }
        stride += 16u + bits;
    }
    return stride;
}

fn fill_strides(block: u32, lane: u32) {
    const SHARE = PREFIXES / 2u / WORKGROUP;
    for (var table = 0u; table < TABLES; table++) {
        let first = table * PREFIXES / 2u + lane;
        var filled: array<u32, SHARE>;
        for (var step = 0u; step < SHARE; step++) {
            let word = first + step * WORKGROUP;
            strides[word] = first_code(block, 2u * word) | (first_code(block, 2u * word + 1u) << 16u);
        }
        workgroupBarrier();
        for (var step = 0u; step < SHARE; step++) {
            let word = first + step * WORKGROUP;
            filled[step] = all_codes(2u * word) | (all_codes(2u * word + 1u) << 16u);
        }
        workgroupBarrier();
        for (var step = 0u; step < SHARE; step++) {
            strides[first + step * WORKGROUP] = filled[step];
        }
    }
    workgroupBarrier();
}

// Returns the steps that it took.
fn walk_group(block: u32, table: u32) -> u32 {
    var left = GROUP;
    var steps = 0u;
    for (; left != 0u; steps++) {
        let next_bits = peek();
        let stride = stride_at(table * PREFIXES + (next_bits >> (32u - WALK_BITS)));
        let count = (stride >> 4u) & 15u;
        if count - 1u < left {
            skip(stride & 15u);
            left -= count;
        } else if stride != 0u {
            skip(stride >> 8u);
            left--;
        } else {
            let found = look_up(block * TABLES + table, next_bits);
            skip(min(found.bits, LONGEST_CODE));
            if found.bits > LONGEST_CODE || found.symbol == cursor.alphabet - 1u {
                cursor.phase = select(DONE, BAD_CODE, found.bits > LONGEST_CODE);
                break;
            }
            left--;
        }
    }
    cursor.count += GROUP - left;
    return steps + 1u;
}

fn run(group: u32, lane: u32) {
    cursor = cursors_at(group);
    if lane == 0u {
        uniform_phase = cursor.phase;
    }
    if workgroupUniformLoad(&uniform_phase) != SYMBOLS {
        return;
    }
    fill_strides(group, lane);
    storageBarrier();
    if lane != 0u {
        return;
    }
    read_from(0u, cursor.bit);
    let end = end_of_groups();
    var index = group_in_hand();
    var table = groups_at(index);
    for (var steps = 0u; steps < SERIAL_STEPS && cursor.phase == SYMBOLS; ) {
        let next_table = groups_at(min(index + 1u, end - 1u));
        groups_set(index, (bits_read() << 3u) | table);
        steps += walk_group(group, table);
        table = next_table;
        index++;
        if cursor.phase == SYMBOLS && (index == end || bits_read() > cursor.end) {
            cursor.phase = NO_END;
        }
    }
    cursor.bit = bits_read();
    cursors_set(group, cursor);
}
