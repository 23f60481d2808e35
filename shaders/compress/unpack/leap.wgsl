// Does what unpack/walk does, for a GPU, which is slow at one step after another. One workgroup owns one block.
//
// Each invocation takes one of the next bits, and finds where a code that started there would end. From those ends it
// finds where 4 codes would, and from those where 16 would. One invocation then crosses a group in a few leaps.

#use compress/unpack/groups

const LEVELS = 3u;
// A leap is a word:
//
// bits  0..10  where it lands, counted from the workgroup's first bit
// bits 10..32  the codes that it crosses, so that each adds CODE
const CODE = 1024u;
// A round counts as this many steps, for its loops.
const ROUND_STEPS = 8u;

struct Front {
    bit: u32,
    table: u32,
    goes_on: u32,
}

// Four bits for each table and prefix: the length of its code, or 0 if that is long, not valid or the end of the block.
var<workgroup> lengths: array<u32, TABLES * PREFIXES / 8u>;
// A leap stays where it is at the end of the block, at a code that is not valid, and past the workgroup's bits.
var<workgroup> leaps: array<array<u32, WORKGROUP + LONGEST_CODE>, LEVELS>;
var<workgroup> shared_front: Front;

// The group in hand, the table of the next, and the codes that are left in this one.
var<private> group_index: u32;
var<private> next_table: u32;
var<private> left: u32;

// 0 for the end of the block, and for what is not a code.
fn length_of(block: u32, table: u32, next_bits: u32) -> u32 {
    let found = look_up(block * TABLES + table, next_bits);
    return select(0u, found.bits, found.bits <= LONGEST_CODE && found.symbol != cursor.alphabet - 1u);
}

fn fill_tables(block: u32, lane: u32) {
    for (var word = lane; word < TABLES * PREFIXES / 8u; word += WORKGROUP) {
        var packed = 0u;
        for (var k = 0u; k < 8u; k++) {
            let bits = length_of(block, 8u * word / PREFIXES, (8u * word + k) << (32u - WALK_BITS));
            packed |= select(0u, bits, bits <= WALK_BITS) << (4u * k);
        }
        lengths[word] = packed;
    }
    if lane < LEVELS * LONGEST_CODE {
        leaps[lane % LEVELS][WORKGROUP + lane / LEVELS] = WORKGROUP + lane / LEVELS;
    }
}

fn bits_at(bit: u32) -> u32 {
    read_from(0u, bit);
    return peek();
}

fn followed(leap: u32, level: u32) -> u32 {
    return leaps[level][leap % CODE] + leap - leap % CODE;
}

fn find_leaps(block: u32, front: Front, lane: u32) {
    let next_bits = bits_at(front.bit + lane);
    let entry = front.table * PREFIXES + (next_bits >> (32u - WALK_BITS));
    var bits = (lengths[entry / 8u] >> (entry % 8u * 4u)) & 15u;
    if bits == 0u {
        bits = length_of(block, front.table, next_bits);
    }
    var leap = lane + select(CODE + bits, 0u, bits == 0u);
    leaps[0][lane] = leap;
    #for level in 1..3
    workgroupBarrier();
    leap = followed(followed(followed(leap, $level - 1u), $level - 1u), $level - 1u);
    leaps[$level][lane] = leap;
    #end
    workgroupBarrier();
}

fn begin_group(table: u32) -> Front {
    next_table = groups_at(min(group_index + 1u, end_of_groups() - 1u));
    groups_set(group_index, (cursor.bit << 3u) | table);
    left = GROUP;
    return Front(cursor.bit, table, 1u);
}

// Crosses what it can of the group in hand. The next is begun only if `has_time`.
fn advance(block: u32, table: u32, has_time: bool) -> Front {
    const_assert GROUP < 64u;
    var leap = 0u;
    #for k in 0..9
    if left - leap / CODE >= 16u >> ($k / 3u * 2u) {
        leap = followed(leap, 2u - $k / 3u);
    }
    #end
    left -= leap / CODE;
    cursor.count += leap / CODE;
    cursor.bit += leap % CODE;
    var front = Front(cursor.bit, table, 0u);
    if left != 0u && leap % CODE >= WORKGROUP {
        front.goes_on = 1u;
    } else if left != 0u {
        let found = look_up(block * TABLES + table, bits_at(cursor.bit));
        cursor.bit += min(found.bits, LONGEST_CODE);
        cursor.phase = select(DONE, BAD_CODE, found.bits > LONGEST_CODE);
    } else {
        group_index++;
        if group_index == end_of_groups() || cursor.bit > cursor.end {
            cursor.phase = NO_END;
        } else if has_time {
            front = begin_group(next_table);
        }
    }
    return front;
}

fn run(group: u32, lane: u32) {
    cursor = cursors_at(group);
    storageBarrier();
    if lane == 0u {
        shared_front = Front();
        if cursor.phase == SYMBOLS {
            group_index = group_in_hand();
            shared_front = begin_group(groups_at(group_index));
        }
    }
    // A round that doesn't end its group crosses several codes, so the last group ends within the count.
    for (var steps = 0u; steps < SERIAL_STEPS + GROUP * ROUND_STEPS; steps += ROUND_STEPS) {
        let front = workgroupUniformLoad(&shared_front);
        if front.goes_on == 0u {
            break;
        }
        if steps == 0u {
            fill_tables(group, lane);
            workgroupBarrier();
        }
        find_leaps(group, front, lane);
        if lane == 0u {
            shared_front = advance(group, front.table, steps < SERIAL_STEPS);
        }
    }
    if lane == 0u {
        cursors_set(group, cursor);
    }
}
