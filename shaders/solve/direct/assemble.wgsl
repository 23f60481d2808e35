// Adds the remainders of children to their parents. Traffic: the remainders once, and their places in the parents twice.
//
// One workgroup owns a strip of a parent's columns on one side. It visits the children in a fixed order.

#use solve/direct/front

// A parent, and its first visit. The next strip's first visit ends the list.
#read strips: vec2u
// x               a child
// y, bits  0..16  how many columns of its remainder fall in the strip
// y, bits 16..32  the first of those columns
#read visits: vec2u
// For each unknown of each border, its row in the parent.
#read parent_rows: u32
#read children: T
#write panels: T
#write remainders: T

fn add(parent: Front, side: u32, row: u32, column: u32, value: T) {
    let is_in_panel = column < parent.pivots;
    var index: u32;
    var sum: T;
    if is_in_panel {
        index = in_panel(parent, side, row, column);
        sum = panels_at(index);
    } else {
        index = in_remainder(parent, side, row - parent.pivots, column - parent.pivots);
        sum = remainders_at(index);
    }
    sum = t_add(sum, value);
    if is_in_panel {
        panels_set(index, sum);
    } else {
        remainders_set(index, sum);
    }
}

fn run(group: u32, lane: u32) {
    let side = group % params.sides;
    let strip = strips_at(group / params.sides);
    let end = strips_at(group / params.sides + 1u).y;
    let parent = front_at(strip.x);
    for (var turn = strip.y; turn < end; turn++) {
        let visit = visits_at(turn);
        let child = front_at(visit.x);
        let first = visit.y >> 16u;
        let height = child.border - first;
        for (var index = lane; index < (visit.y & 0xffffu) * height; index += WORKGROUP) {
            let row = first + index % height;
            let column = first + index / height;
            if row >= column + side {
                let place = vec2u(parent_rows_at(child.border_start + row), parent_rows_at(child.border_start + column));
                add(parent, side, place.x, place.y, children_at(in_remainder(child, side, row, column)));
            }
        }
        storageBarrier();
    }
}
