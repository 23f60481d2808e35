// The downsweep of one pass of a radix sort: moves each block of keys to its places, keeping ties in order.
//
// A workgroup takes its block a tile at a time, through four phases:
//
// 1. Load: each invocation takes SORT_KEYS keys into registers.
// 2. Rank: each key gets its place in the tile, as that would be if it were sorted by digit.
// 3. Exchange: the keys go to those places in workgroup memory.
// 4. Store: neighbouring invocations take neighbouring keys from there, so keys with one digit go out together.
//
// Values repeat the last two. Workgroup memory limits how many workgroups run at once, so a tile may be exchanged
// and stored in several rounds. Integer arithmetic is the limit. Traffic: keys and values read once and written once.

#use lib/counting
#use primitives/sort/digit
#use primitives/sort/rank_$lanes
#use primitives/sort/$values

// The blocks in a stretch of `counts`, which are a power of two.
#param stretch: u32
#read keys: T
#read counts: u32
// Where each digit starts in the output. It is empty if these keys are all there are.
#read starts: u32
#write sorted_keys: T

const TILE = WORKGROUP * SORT_KEYS;
const ROUND_KEYS = SORT_KEYS / SORT_ROUNDS;
// The keys that one round exchanges.
const EXCHANGED = WORKGROUP * ROUND_KEYS;
const TEAMS = WORKGROUP / TEAM;
const KEY_WORDS = (T_BYTES + 3u) / 4u;
const BLOCK_TILES = (SORT_BLOCK_BYTES + TILE * T_BYTES - 1u) / (TILE * T_BYTES);
// The digits that an invocation keeps the books for, in the order of the sort.
const OWNED = (DIGITS + WORKGROUP - 1u) / WORKGROUP;

// The phases share this memory:
//
// phase              index                               the word holds
// rank               counter_index(team, digit)          how many of the team's keys have the digit
// after the scan     the same                            the place in the sorted tile where those keys start
// exchange, store    plane * EXCHANGED + place in round  word `plane` of a key, or one word of a value
var<workgroup> memory: array<atomic<u32>, max(TEAMS * DIGITS, EXCHANGED * KEY_WORDS)>;
// What to add to a place in the sorted tile to get the place in the output, for each digit.
var<workgroup> shifts: array<u32, DIGITS>;

var<private> held: array<T, SORT_KEYS>;
// One register for each held key, which the phases share too:
//
// phase              bits 0..16                          bits 16..32
// before ranking     the index of the key's counter      0
// after ranking      the same: counter_of                its rank among the keys of that counter: rank_of
// exchange           0                                   its place in the sorted tile: sorted_place_of
// after its store    stored_digit_of                     the same
//
// The stored digit is that of the key which the invocation stored in step k, and tells where that key's value goes.
// A sort without values needs none, so there PLACE_SHIFT is 0 and the place takes the whole word.
var<private> slots: array<u32, SORT_KEYS>;
// Where the next key of each owned digit goes in the output.
var<private> cursors: array<u32, OWNED>;

fn counter_index(team: u32, digit: u32) -> u32 { return team * DIGITS + digit; }

fn counter_of(slot: u32) -> u32 { return slot & 0xffffu; }
fn rank_of(slot: u32) -> u32 { return slot >> 16u; }
fn sorted_place_of(slot: u32) -> u32 { return slot >> PLACE_SHIFT; }
fn stored_digit_of(slot: u32) -> u32 { return slot % DIGITS; }

// The place in the unsorted tile of an invocation's k-th key.
fn unsorted_place(lane: u32, k: u32) -> u32 {
    let within = lane & (round_width() - 1u);
    return (lane - within) * SORT_KEYS + k * round_width() + within;
}

// The keys with this digit in the blocks before this one, from the two rows of counts that sort/count describes.
fn in_earlier_blocks(block: u32, digit: u32) -> u32 {
    let first = block & ~(params.stretch - 1u);
    return counts_at(first * DIGITS + digit) + select(counts_at(block * DIGITS + digit), 0u, block == first);
}

// Finds where this block's keys of each owned digit start in the output. No branch here may part the lanes: after one
// that does, NVIDIA's compiler guards every later subgroup call.
fn start_cursors(block: u32, lane: u32) {
    var sum = 0u;
    for (var own = 0u; own < OWNED; own++) {
        cursors[own] = in_earlier_blocks(block, (lane * OWNED + own) % DIGITS);
    }
    if starts_len() != 0u {
        for (var own = 0u; own < OWNED; own++) {
            cursors[own] += starts_at((lane * OWNED + own) % DIGITS);
        }
    } else {
        for (var own = 0u; own < OWNED; own++) {
            cursors[own] += sum;
            sum += counts_at(DIGITS * params.groups + (lane * OWNED + own) % DIGITS);
        }
        let before = workgroup_scan(lane, sum).before;
        for (var own = 0u; own < OWNED; own++) {
            cursors[own] += before;
        }
    }
}

// Scans the counters into places in the sorted tile, and moves the cursors past the tile.
fn scan_counters(lane: u32) {
    var sum = 0u;
    if lane * OWNED < DIGITS {
        for (var own = 0u; own < OWNED; own++) {
            for (var team = 0u; team < TEAMS; team++) {
                sum += atomicLoad(&memory[counter_index(team, (lane * OWNED + own) ^ params.inversion)]);
            }
        }
    }
    var place = workgroup_scan(lane, sum).before;
    if lane * OWNED < DIGITS {
        for (var own = 0u; own < OWNED; own++) {
            let digit = (lane * OWNED + own) ^ params.inversion;
            let shift = cursors[own] - place;
            shifts[digit] = shift;
            for (var team = 0u; team < TEAMS; team++) {
                place += atomicExchange(&memory[counter_index(team, digit)], place);
            }
            cursors[own] = shift + place;
        }
    }
    workgroupBarrier();
}

// Puts a word at its slot's sorted place in workgroup memory, if that place belongs to this round.
fn exchange_word(slot: u32, round_number: u32, plane: u32, word: u32) {
    let is_due = round_number == 0u || slot >= (round_number * EXCHANGED) << PLACE_SHIFT;
    if is_due && (round_number + 1u == SORT_ROUNDS || slot < ((round_number + 1u) * EXCHANGED) << PLACE_SHIFT) {
        atomicStore(&memory[sorted_place_of(slot) + plane * EXCHANGED - round_number * EXCHANGED], word);
    }
}

// The word that an invocation stores in a step.
fn exchanged_word(lane: u32, step: u32, plane: u32) -> u32 {
    return atomicLoad(&memory[plane * EXCHANGED + step % ROUND_KEYS * WORKGROUP + lane]);
}

// Changes nothing, but makes the compiler forget the addresses that it worked out from the slots. See `hidden_zero`.
fn refresh_slots() {
    let zero = hidden_zero();
    #for k in 0..SORT_KEYS
    slots[$k] += zero;
    #end
}

fn exchange_keys(round_number: u32) {
    workgroupBarrier();
    refresh_slots();
    #for k in 0..SORT_KEYS
    exchange_word(slots[$k], round_number, 0u, t_to_bits(held[$k]).x);
    if KEY_WORDS > 1u {
        exchange_word(slots[$k], round_number, KEY_WORDS - 1u, t_to_bits(held[$k]).y);
    }
    #end
    workgroupBarrier();
}

// Stores an exchanged key if it is among the first `count`. Returns its digit for the slot, or 0 if there are no
// values.
fn store_key(lane: u32, step: u32, count: u32) -> u32 {
    let key = t_from_bits(vec4u(exchanged_word(lane, step, 0u), exchanged_word(lane, step, KEY_WORDS - 1u), 0u, 0u));
    let digit = digit_of(key);
    let destination = shifts[digit] + step * WORKGROUP + lane;
    if step * WORKGROUP + lane < count {
        sorted_keys_set(destination, key);
    }
    return select(digit, 0u, PLACE_SHIFT == 0u);
}

// Keys past the end of the array are rubbish.
fn load_keys(lane: u32, start: u32) {
    #for k in 0..SORT_KEYS
    held[$k] = keys_at(start + unsorted_place(lane, $k));
    #end
}

fn scatter_tile(lane: u32, start: u32, count: u32) {
    for (var step = 0u; step < DIGITS / TEAM; step++) {
        atomicStore(&memory[step * WORKGROUP + lane], 0u);
    }
    let counters = lane / TEAM * DIGITS;
    #for k in 0..SORT_KEYS
    slots[$k] = counters | digit_of(held[$k]);
    #end
    if count < TILE {
        // Places past the end take the last digit, so they stay past the end.
        #for k in 0..SORT_KEYS
        slots[$k] = select(counters | ((DIGITS - 1u) ^ params.inversion), slots[$k], unsorted_place(lane, $k) < count);
        #end
    }
    rank_keys(lane);
    scan_counters(lane);
    #for k in 0..SORT_KEYS
    slots[$k] = (atomicLoad(&memory[counter_of(slots[$k])]) + rank_of(slots[$k])) << PLACE_SHIFT;
    #end

    let stored = min(count, sorted_keys_len());
    #for r in 0..SORT_ROUNDS
    exchange_keys($r);
    if $r + 1u == SORT_ROUNDS {
        load_values(lane + hidden_zero(), start, 0u);
    }
    #for k in 0..SORT_KEYS
    if $k / ROUND_KEYS == $r {
        slots[$k] += store_key(lane, $k, stored);
    }
    #end
    #end
    move_values(lane + hidden_zero(), start, count);
}

fn run(group: u32, lane: u32) {
    const_assert ROUND_KEYS * SORT_ROUNDS == SORT_KEYS;
    let end = select(0u, item_count(keys_len()), counts_at(counts_len() - 1u) == SORTS);
    let first = group * BLOCK_TILES * TILE;
    prepare_values(lane);
    // Keys of 32 bits or more fill a block with one tile on a large GPU, and the loop then costs no registers.
    for (var tile = 0u; tile < BLOCK_TILES; tile++) {
        let start = first + tile * TILE;
        if start < end {
            load_keys(lane, start);
            if tile == 0u {
                start_cursors(group, lane);
            }
            scatter_tile(lane, start, min(end - start, TILE));
        }
        if BLOCK_TILES > 1u {
            workgroupBarrier();
        }
    }
}
