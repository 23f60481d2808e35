// Gathers the sizes of the entries of each row or each column: their largest, or the sum of their logarithms.
// One invocation owns `run` slots. Traffic: the matrix once.

#use sparse/layout/$layout
#use lib/log_size

#param element_words: u32
// The words of a real or an imaginary part.
#param part_words: u32
#param by_column: u32
#param run: u32
#read values: u32
// Empty, or sizes to divide the entries by first: one for each column when gathering by row, and the other way round.
#read across: u32
#atomic totals: u32
// Empty if `totals` is to get the largest size.
#atomic counts: u32

// The size of a value's real or imaginary part, whichever is larger. A zero has none, and an infinity or a NaN counts as 1.
fn size_in(slot: u32) -> u32 {
    let first = slot * params.element_words;
    let real = values_at(first + params.part_words - 1u) & 0x7fffffffu;
    let top = max(real, values_at(first + params.element_words - 1u) & 0x7fffffffu);
    let bias = select(127u, 1023u, params.part_words == 2u);
    let sixteenths = top >> select(19u, 16u, params.part_words == 2u);
    let is_finite = sixteenths < (2u * bias + 1u) * OCTAVE;
    return select(0u, LOG_OF_ONE + select(0u, sixteenths - bias * OCTAVE, is_finite), top != 0u);
}

// The latest line, and the largest size in it that `totals` has yet to see.
var<private> pending: vec2u;

fn hand_in() {
    if pending.y != 0u && atomicLoad(&totals_data[totals_index(pending.x)]) < pending.y {
        atomicMax(&totals_data[totals_index(pending.x)], pending.y);
    }
}

fn gather(line: u32, other: u32, size: u32) {
    var scaled = size;
    if across_len() != 0u {
        scaled += LOG_OF_ONE - across_at(other);
    }
    if counts_len() != 0u {
        atomicAdd(&totals_data[totals_index(line)], scaled - LOG_OF_ONE);
        atomicAdd(&counts_data[counts_index(line)], 1u);
    } else if line == pending.x {
        pending.y = max(pending.y, scaled);
    } else {
        hand_in();
        pending = vec2u(line, scaled);
    }
}

fn run(group: u32, lane: u32) {
    let first = (group * WORKGROUP + lane) * params.run;
    pending = vec2u();
    for (var slot = first; slot < min(first + params.run, values_len() / params.element_words); slot++) {
        let size = size_in(slot);
        if size != 0u {
            let place = place_of(slot);
            if place.y != NOWHERE {
                let lines = select(place, place.yx, params.by_column != 0u);
                gather(lines.x, lines.y, size);
            }
        }
    }
    hand_in();
}
