// Moves each block of keys to its places for one digit, keeping ties in order.
//
// A workgroup takes its block a tile at a time. It ranks the tile's keys, sorts them by digit in
// workgroup memory, and stores them from there, so that keys with one digit go out together. Values
// follow the same way. Traffic: keys and values read once and written once.

#use lib/counting
#use primitives/sort/digit
#use primitives/sort/rank_$lanes
#use primitives/sort/$values

#read keys: T
#read counts: u32
#write sorted_keys: T

const TILE = WORKGROUP * SORT_KEYS;
const TEAMS = WORKGROUP / TEAM;
const KEY_WORDS = (T_BYTES + 3u) / 4u;
// The digits that an invocation keeps the books for.
const OWNED = (DIGITS + WORKGROUP - 1u) / WORKGROUP;

// For each team and digit: first a count, then the place in the tile where those keys start.
var<workgroup> counters: array<atomic<u32>, TEAMS * DIGITS>;
// What to add to a place in the sorted tile to get the place in the output, for each digit.
var<workgroup> shifts: array<u32, DIGITS>;
var<workgroup> stage: array<u32, TILE * KEY_WORDS>;

// For each of this invocation's keys: its digit, then that and its rank, then its place in the sorted tile.
var<private> slots: array<u32, SORT_KEYS>;
// Where the next key of each owned digit goes in the output.
var<private> cursors: array<u32, OWNED>;

// The place in the unsorted tile of an invocation's k-th key.
fn unsorted_place(lane: u32, k: u32) -> u32 {
    let within = lane & (round_width() - 1u);
    return (lane - within) * SORT_KEYS + k * round_width() + within;
}

fn start_cursors(block: u32, lane: u32) {
    var sum = 0u;
    for (var own = 0u; own < OWNED; own++) {
        let digit = lane * OWNED + own;
        if digit < DIGITS {
            cursors[own] = sum + counts_at(digit * params.groups + block);
            sum += counts_at(DIGITS * params.groups + digit);
        }
    }
    let before = workgroup_scan(lane, sum).before;
    for (var own = 0u; own < OWNED; own++) {
        cursors[own] += before;
    }
}

// Turns the counters into places in the sorted tile, and moves the cursors past the tile.
fn place_digits(lane: u32) {
    var team_counts: array<array<u32, TEAMS>, OWNED>;
    var sum = 0u;
    if lane * OWNED < DIGITS {
        for (var own = 0u; own < OWNED; own++) {
            for (var team = 0u; team < TEAMS; team++) {
                team_counts[own][team] = atomicLoad(&counters[team * DIGITS + lane * OWNED + own]);
                sum += team_counts[own][team];
            }
        }
    }
    var place = workgroup_scan(lane, sum).before;
    if lane * OWNED < DIGITS {
        for (var own = 0u; own < OWNED; own++) {
            let shift = cursors[own] - place;
            shifts[lane * OWNED + own] = shift;
            for (var team = 0u; team < TEAMS; team++) {
                atomicStore(&counters[team * DIGITS + lane * OWNED + own], place);
                place += team_counts[own][team];
            }
            cursors[own] = shift + place;
        }
    }
    workgroupBarrier();
}

fn stage_key(place: u32, key: T) {
    let bits = t_to_bits(key);
    stage[place] = bits.x;
    if KEY_WORDS > 1u {
        stage[(KEY_WORDS - 1u) * TILE + place] = bits.y;
    }
}

fn staged_key(place: u32) -> T {
    return t_from_bits(vec4u(stage[place], stage[(KEY_WORDS - 1u) * TILE + place], 0u, 0u));
}

fn scatter_tile(lane: u32, start: u32, count: u32) {
    var held: array<T, SORT_KEYS>;
    #for k in 0..SORT_KEYS
    held[$k] = keys_at(start + min(unsorted_place(lane, $k), count - 1u));
    #end
    for (var step = 0u; step < DIGITS / TEAM; step++) {
        atomicStore(&counters[step * WORKGROUP + lane], 0u);
    }
    // Places past the end take the last digit, so they stay past the end.
    #for k in 0..SORT_KEYS
    slots[$k] = select(DIGITS - 1u, digit_of(held[$k]), unsorted_place(lane, $k) < count);
    #end
    rank_keys(lane);
    place_digits(lane);
    #for k in 0..SORT_KEYS
    slots[$k] = atomicLoad(&counters[lane / TEAM * DIGITS + slots[$k] % DIGITS]) + slots[$k] / DIGITS;
    #end
    #for k in 0..SORT_KEYS
    stage_key(slots[$k], held[$k]);
    #end
    load_values(lane, start, count, 0u);
    workgroupBarrier();
    var destinations: array<u32, SORT_KEYS>;
    #for k in 0..SORT_KEYS
    {
        let place = $k * WORKGROUP + lane;
        let key = staged_key(place);
        destinations[$k] = shifts[digit_of(key)] + place;
        if place < count && sorted_keys_len() != 0u {
            sorted_keys_set(destinations[$k], key);
        }
    }
    #end
    move_values(lane, start, count, destinations);
}

fn run(group: u32, lane: u32) {
    let range = block_range(group);
    start_cursors(group, lane);
    for (var start = range.x; start < range.y; start += TILE) {
        scatter_tile(lane, start, min(range.y - start, TILE));
    }
}
