// Merges the links of a team's members in a binary tree, and hands the unknowns back down it.
//
// Lane m holds slot m. Going up, each lane from `half` to `2 * half` merges its slot into slot `m - half`, whose run
// is just before its own. So the lanes at work on a level are side by side, and each makes one merge, whose two pivot
// rows then take the place of its link.
//
// A long system takes two passes, which the kernel's `is_reducing()` tells apart. The first leaves each tile's link
// in `output`.

#use banded/tridiagonal/eliminate
#use banded/tridiagonal/tile

// The pairs at each tile's ends, for the second pass. It is empty when a tile is a whole system.
#read ends: T
#write output: T

// In memory, a link is five entries of each row and the scale.
const LINK_CELLS = 11u;

// These have bit k set if entry k of a pivot row can be other than zero. Without exchanges, a pivot row reaches only
// the next unknown and the first of its run.
//
//                        entries           mask
// without exchanges      1, 5, 6           0x62
// a merge's first pivot  1, 2, 3, 4, 5, 6  0x7e
// any other pivot        1, 2, 4, 5, 6     0x76
const FIRST_COLUMNS = select(0x62u, 0x7eu, PIVOTING);
const COLUMNS = select(0x62u, 0x76u, PIVOTING);

// The phases share `cells`. In the tree, cell k of a slot is at `k * WORKGROUP + slot`.
//
// phase              cells            accessors
// dealing rows out   one for each row `cell_of` in tridiagonal/rows
// going up           0..10 of a slot  `put_link`, `link_in`
// after its merge    0..11 of a slot  `put_pivots`, `pivots_in`
// going down         0..4 of a slot   `put_pair`, `ends_in`
// gathering x        one for each row `cell_of`
var<workgroup> cells: array<T, max(11u * WORKGROUP, ITEMS * WORKGROUP * 9u / 8u)>;
var<workgroup> scales: array<u32, WORKGROUP>;

struct Ends {
    left: Pair,
    right: Pair,
}

fn link_entries(link: Link) -> array<T, 10> {
    let a = link.first;
    let b = link.last;
    return array<T, 10>(a[0], a[1], a[4], a[5], a[6], b[0], b[1], b[4], b[5], b[6]);
}

fn link_from(e: array<T, 10>, scale: u32) -> Link {
    let zero = t_zero();
    return Link(Row(e[0], e[1], zero, zero, e[2], e[3], e[4]), Row(e[5], e[6], zero, zero, e[7], e[8], e[9]), scale);
}

fn put_link(slot: u32, link: Link) {
    let entries = link_entries(link);
    #for k in 0..10
    cells[$k * WORKGROUP + slot] = entries[$k];
    #end
    if PIVOTING {
        scales[slot] = link.scale;
    }
}

fn link_in(slot: u32) -> Link {
    var entries: array<T, 10>;
    #for k in 0..10
    entries[$k] = cells[$k * WORKGROUP + slot];
    #end
    return link_from(entries, select(0u, scales[slot], PIVOTING));
}

// The second pivot row has nothing in column 3, so its right-hand side is kept in that column's place.
fn put_pivots(slot: u32, first: Row, second: Row) {
    #for k in 1..7
    if (FIRST_COLUMNS >> $k & 1u) != 0u {
        cells[($k - 1u) * WORKGROUP + slot] = first[$k];
    }
    #end
    #for k in 1..6
    if $k == 3u || (COLUMNS >> $k & 1u) != 0u {
        cells[($k + 5u) * WORKGROUP + slot] = second[select($k, RHS, $k == 3u)];
    }
    #end
}

fn pivots_in(slot: u32) -> array<Row, 2> {
    var pivots: array<Row, 2>;
    #for k in 1..7
    pivots[0][$k] = cells[($k - 1u) * WORKGROUP + slot];
    #end
    #for k in 1..6
    pivots[1][select($k, RHS, $k == 3u)] = cells[($k + 5u) * WORKGROUP + slot];
    #end
    return pivots;
}

// `side` is 0 for a slot's left pair and 1 for its right pair.
fn put_pair(slot: u32, side: u32, pair: Pair) {
    cells[2u * side * WORKGROUP + slot] = pair[0];
    cells[(2u * side + 1u) * WORKGROUP + slot] = pair[1];
}

fn ends_in(slot: u32) -> Ends {
    let left = Pair(cells[slot], cells[WORKGROUP + slot]);
    return Ends(left, Pair(cells[2u * WORKGROUP + slot], cells[3u * WORKGROUP + slot]));
}

// A row of the later of two links, with the pair that they share in front.
fn following(row: Row) -> Row {
    return Row(row[LEFT], row[LEFT + 1u], row[0], row[1], t_zero(), t_zero(), row[RHS]);
}

// Eliminates the pair that the links in two slots share.
fn merge(earlier_slot: u32, later_slot: u32, row_bits: u32) {
    let earlier = link_in(earlier_slot);
    let later = link_in(later_slot);
    let scale = max(earlier.scale, later.scale);
    let noise = noise_level(scale, row_bits);
    var first = earlier.first;
    var pivot = earlier.last;
    var next = following(later.first);
    var last = following(later.last);
    var first_pivot: Row;
    #loop step in 0..2
    {
        if $step == 0u {
            contest(&pivot, &first);
            contest(&next, &last);
            contest(&pivot, &next);
        } else {
            first_pivot = pivot;
            pivot = next;
            contest(&pivot, &first);
            contest(&pivot, &last);
        }
        let columns = select(COLUMNS, FIRST_COLUMNS, $step == 0u);
        pivot = normalised(pivot, columns, noise);
        // The three rows take turns in `next`. The second step has only two.
        #loop turn in 0..3
        {
            var row = next;
            if $turn >= $step {
                row = eliminated(row, pivot, columns);
            }
            next = first;
            first = last;
            last = row;
        }
        #end
    }
    #end
    put_link(earlier_slot, Link(first, last, scale));
    if !is_reducing() {
        put_pivots(later_slot, first_pivot, pivot);
    }
}

// Solves a whole system's link, whose two pairs are the same: (x[n - 1], x[0]). A system that is not periodic is a
// periodic one with zeros in the corners.
fn closed(link: Link, row_bits: u32) -> Pair {
    // Masks like COLUMNS: the other unknown with the right-hand side, and the right-hand side alone.
    const BOTH = 0x42u;
    const ONE = 0x40u;
    let noise = noise_level(link.scale, row_bits);
    var sums = array<T, 4>(link.last[0], link.last[1], link.first[0], link.first[1]);
    let lefts = array<T, 4>(link.last[LEFT], link.last[LEFT + 1u], link.first[LEFT], link.first[LEFT + 1u]);
    #loop k in 0..4
    sums[$k] = t_add(sums[$k], lefts[$k]);
    #end
    let zero = t_zero();
    var pivot = Row(sums[0], sums[1], zero, zero, zero, zero, link.last[RHS]);
    var other = Row(sums[2], sums[3], zero, zero, zero, zero, link.first[RHS]);
    exchange_if(magnitude(other[0]) > magnitude(pivot[0]), &pivot, &other);
    var row = pivot;
    #loop step in 0..2
    row = normalised(row, select(ONE, BOTH, $step == 0u), noise);
    if $step == 0u {
        pivot = row;
        row = eliminated(other, pivot, BOTH);
    }
    #end
    let start = t_neg(row[RHS]);
    return Pair(substituted(pivot, BOTH, array<T, 3>(start, start, start), Pair()), start);
}

// What a team's first member does with the link of its whole tile.
fn finish_tile(lane: u32, tile: Tile, row_bits: u32) {
    let link = link_in(lane);
    let number = tile.index * params.tiles + tile.part;
    if is_reducing() {
        let entries = link_entries(link);
        #for k in 0..10
        output_set(number * LINK_CELLS + $k, entries[$k]);
        #end
        output_set(number * LINK_CELLS + 10u, from_magnitude(link.scale));
    } else if ends_len() != 0u {
        #for k in 0..4
        cells[$k * WORKGROUP + lane] = ends_at(4u * number + $k);
        #end
    } else {
        let pair = closed(link, row_bits);
        put_pair(lane, 0u, pair);
        put_pair(lane, 1u, pair);
    }
}

// Gives each lane that has items the pairs at the ends of its run, unless the launch is reducing.
// No lane may be using `cells` when this is called.
fn solve_tile(lane: u32, tile: Tile, has_items: bool, own: Link) -> Ends {
    put_link(lane, own);
    var row_bits = params.item_bits + countTrailingZeros(ITEMS);
    for (var half = WORKGROUP / 2u; half >= teams(); half /= 2u) {
        workgroupBarrier();
        row_bits++;
        if has_items && lane >= half && lane < 2u * half {
            merge(lane - half, lane, row_bits);
        }
    }
    workgroupBarrier();
    if has_items && lane < teams() {
        finish_tile(lane, tile, row_bits);
    }
    if met_zero_pivot {
        report(tile.system, SINGULAR);
    } else if PIVOTING && met_tiny_pivot && status_len() > 1u {
        atomicStore(&status_data[status_index(1u + tile.system.number)], 1u);
    }
    if is_reducing() {
        return Ends();
    }

    for (var half = teams(); half < WORKGROUP; half *= 2u) {
        workgroupBarrier();
        if has_items && lane >= half && lane < 2u * half {
            let pivots = pivots_in(lane);
            let outer = ends_in(lane - half);
            let right = outer.right;
            let second = substituted(pivots[1], COLUMNS, array<T, 3>(right[0], right[1], t_zero()), outer.left);
            let first = substituted(pivots[0], FIRST_COLUMNS, array<T, 3>(second, right[0], right[1]), outer.left);
            put_pair(lane - half, 1u, Pair(first, second));
            put_pair(lane, 0u, Pair(first, second));
            put_pair(lane, 1u, right);
        }
    }
    workgroupBarrier();
    return ends_in(lane);
}
