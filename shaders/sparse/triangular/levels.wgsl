// The level of each row of a strict triangle of a matrix: 0 if it is empty, and otherwise one more than any row that it names.
//
// One invocation owns a row of a window, and walks along it as far as levels are known. It looks again a few times,
// and then leaves its place for the next launch. A level has only one right value, so the timing doesn't show.

#use sparse/pattern m=a

// The window, in the order of solving. That runs backwards for an upper triangle.
#param first: u32
#param end: u32
#param is_upper: u32
// NOWHERE until they are known.
#atomic levels: u32
// For each row, how far along it the walk is, and its level so far.
#write walks: u32
// word 0  the number of rows that have been finished
// word 1  with `asks_for_first`, the complement of the first place that is not finished
#atomic summary: u32
#param asks_for_first: u32

const MOST_STEPS = 4096u;
const MOST_WAITS = 32u;

fn run(group: u32, lane: u32) {
    let place = params.first + group * WORKGROUP + lane;
    let row = select(place, a_rows() - 1u - place, params.is_upper != 0u);
    if place >= params.end || atomicLoad(&levels_data[levels_index(row)]) != NOWHERE {
        return;
    }
    let beside_diagonal = a_seek(row, row + params.is_upper);
    let entries = select(vec2u(a_row(row).x, beside_diagonal), vec2u(beside_diagonal, a_row(row).y), params.is_upper != 0u);
    var entry = entries.x + walks_at(2u * row);
    var level = walks_at(2u * row + 1u);
    var waits = 0u;
    var is_done = false;
    for (var step = 0u; step < MOST_STEPS && waits < MOST_WAITS && !is_done; step++) {
        if entry < entries.y {
            let known = atomicLoad(&levels_data[levels_index(a_columns_at(entry))]);
            waits += u32(known == NOWHERE);
            entry += u32(known != NOWHERE);
            level = max(level, known + 1u);
        }
        is_done = entry == entries.y;
        // Stored inside the loop, a level reaches the lanes that run in step with this one.
        if is_done {
            atomicStore(&levels_data[levels_index(row)], level);
        }
    }
    if is_done {
        atomicAdd(&summary_data[summary_index(0u)], 1u);
        return;
    }
    walks_set(2u * row, entry - entries.x);
    walks_set(2u * row + 1u, level);
    if params.asks_for_first != 0u {
        atomicMax(&summary_data[summary_index(1u)], ~place);
    }
}
