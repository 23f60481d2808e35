// Decoupled look-back, with a fallback so that it doesn't rely on forward progress.
//
// Each workgroup needs the combined total of the tiles before its own. A tile first publishes its aggregate, which is
// its own total, and later its inclusive prefix, which is the total up to and including itself. A workgroup polls a
// window of earlier tiles, one for each invocation. If one isn't ready, the workgroup sums that tile itself, so it
// never waits without bound.
//
// Atomics are relaxed, so a flag in one word says nothing about a value in another. A value is therefore published in
// pieces, each in a word with its own status, and it counts only when all those statuses agree:
//
// bits  0..16  a piece of the value
// bits 16..32  NOT_READY, AGGREGATE or INCLUSIVE_PREFIX
//
// Pieces may come from different workgroups, so all must compute the same bits for a value. That holds for integers.

// The kernel defines `share_of_tile(tile, lane)`: a lane's consecutive part of any tile's total. It defines
// `restarts(total)` too, which holds if what precedes a tile has no bearing on what follows it.

// Zeroed before the launch: a count of tiles taken, then the pieces of each tile.
#atomic states: u32

const NOT_READY = 0u;
const AGGREGATE = 1u;
const INCLUSIVE_PREFIX = 2u;
const PIECES = ($BYTES + 1u) / 2u;

struct Published {
    status: u32,
    value: $V,
}

var<workgroup> taken_tile: u32;
// Where the look-back stops in a window: at the last lane that saw anything but an aggregate. It is 0 if none did.
//
// bits 0..2   the status that the lane saw
// bits 2..32  the lane, plus 1
var<workgroup> window_stop: atomic<u32>;
var<workgroup> uniform_stop: u32;

// Tiles are handed out in the order that workgroups start, so every earlier tile is under way.
fn take_tile(lane: u32) -> u32 {
    if lane == 0u {
        taken_tile = min(atomicAdd(&states_data[states_index(0u)], 1u), params.groups - 1u);
        atomicStore(&window_stop, 0u);
    }
    return workgroupUniformLoad(&taken_tile);
}

fn piece_index(tile: u32, piece: u32) -> u32 {
    return states_index((tile + 1u) * PIECES + piece);
}

// The status sits above the piece, so `atomicMax` never lets it go back.
fn publish(tile: u32, status: u32, value: $V) {
    let bits = $v_to_bits(value);
    for (var piece = 0u; piece < PIECES; piece++) {
        let half = (bits[piece / 2u] >> (piece % 2u * 16u)) & 0xffffu;
        atomicMax(&states_data[piece_index(tile, piece)], (status << 16u) | half);
    }
}

fn publish_aggregate(tile: u32, total: $V) {
    publish(tile, select(AGGREGATE, INCLUSIVE_PREFIX, restarts(total)), total);
}

fn poll(tile: u32) -> Published {
    for (var attempt = 0u; attempt < LOOK_BACK_POLLS; attempt++) {
        var words = array<u32, 4>();
        var lowest = INCLUSIVE_PREFIX;
        var highest = NOT_READY;
        for (var piece = 0u; piece < PIECES; piece++) {
            let state = atomicLoad(&states_data[piece_index(tile, piece)]);
            words[piece / 2u] |= (state & 0xffffu) << (piece % 2u * 16u);
            lowest = min(lowest, state >> 16u);
            highest = max(highest, state >> 16u);
        }
        if lowest == highest && lowest != NOT_READY {
            return Published(lowest, $v_from_bits(vec4u(words[0], words[1], words[2], words[3])));
        }
    }
    return Published(NOT_READY, $op_identity());
}

// Publishes this tile's total, and returns that of all tiles before it. It holds a barrier.
fn look_back(tile: u32, lane: u32, total: $V) -> $V {
    // Tests silence some tiles, as a GPU that had stopped running them would.
    let publishes = lane == 0u && (tile & LOOK_BACK_SILENT_TILES) == 0u;
    if publishes {
        publish_aggregate(tile, total);
    }
    var before = $op_identity();
    // Tiles from `end` up to this one are in `before`.
    var end = tile;
    while end > 0u {
        let width = min(end, LOOK_BACK_WINDOW);
        let first = end - width;
        var seen = Published(AGGREGATE, $op_identity());
        if lane < width {
            seen = poll(first + lane);
        }
        if seen.status != AGGREGATE {
            atomicMax(&window_stop, ((lane + 1u) << 2u) | seen.status);
        }
        workgroupBarrier();
        if lane == 0u {
            uniform_stop = atomicExchange(&window_stop, 0u);
        }
        let stop = workgroupUniformLoad(&uniform_stop);
        let counted = workgroup_scan(lane, $v_select($op_identity(), seen.value, lane + 1u >= (stop >> 2u)));
        before = $op_combine(counted.total, before);
        if stop == 0u {
            end = first;
        } else if (stop & 3u) == INCLUSIVE_PREFIX {
            end = 0u;
        } else {
            end = first + (stop >> 2u) - 1u;
            workgroupBarrier();
            let late = workgroup_scan(lane, share_of_tile(end, lane)).total;
            if lane == 0u {
                publish_aggregate(end, late);
            }
            before = $op_combine(late, before);
        }
    }
    if publishes {
        publish(tile, INCLUSIVE_PREFIX, $op_combine(before, total));
    }
    workgroupBarrier();
    return before;
}
