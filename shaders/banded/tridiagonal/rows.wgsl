// Solves the tiles of tridiagonal systems, or reduces each to a link.
//
// A team loads its tile with neighbouring lanes on neighbouring words, and deals it out through workgroup memory.
// One invocation then eliminates a run of ITEMS rows in registers, and the team merges the runs in a tree.
// Traffic: the diagonals and b once, and x once unless it is reducing.

#use banded/tridiagonal/diagonals
#use banded/tridiagonal/tree

const PIVOTING = $pivoting;
const ITEMS = TRIDIAGONAL_ROWS;

#read b: T

alias Run = array<T, ITEMS>;

// A variant of its own keeps no pivot rows, and so needs far fewer registers.
fn is_reducing() -> bool {
    return $reducing;
}

// A lane's share in moving a tile: the rows `member`, `member + the team's size`, and so on.
struct Carrier {
    tile: Tile,
    member: u32,
    // The place of the tile's first row among the workgroup's rows.
    base: u32,
}

fn carrier_of(group: u32, lane: u32) -> Carrier {
    let interleaved = params.row_stride != 1u;
    let team = select(lane >> params.team_bits, team_of(lane), interleaved);
    let member = select(lane & ((1u << params.team_bits) - 1u), lane >> countTrailingZeros(teams()), interleaved);
    return Carrier(tile_of(group, team), member, (team * ITEMS) << params.team_bits);
}

fn carried_row(carrier: Carrier, k: u32) -> u32 {
    return carrier.member + (k << params.team_bits);
}

// The gaps put both neighbouring rows and bit-reversed runs in different banks.
fn cell_of(place: u32) -> u32 {
    return place + place / 16u + place / 256u;
}

// Trades the values that a lane carries for those of its own run, which starts at the cell `own`.
fn dealt(carrier: Carrier, own: u32, carried: Run) -> Run {
    #for k in 0..TRIDIAGONAL_ROWS
    cells[cell_of(carrier.base + carried_row(carrier, $k))] = carried[$k];
    #end
    workgroupBarrier();
    var result: Run;
    #for k in 0..TRIDIAGONAL_ROWS
    result[$k] = cells[own + $k];
    #end
    workgroupBarrier();
    return result;
}

// The link of a run of `rows` rows. `pivots[k]` gets the row that gives unknown k - 1.
fn reduced(below: Run, on: Run, above: Run, rhs: Run, rows: u32, pivots: ptr<function, array<Row, ITEMS>>) -> Link {
    let zero = t_zero();
    var scale = 0u;
    if PIVOTING {
        #for k in 0..TRIDIAGONAL_ROWS
        scale = max(scale, max(magnitude(on[$k]), max(magnitude(below[$k]), magnitude(above[$k]))));
        #end
    }
    let noise = noise_level(scale, countTrailingZeros(ITEMS));
    var first = Row(above[0], zero, zero, zero, below[0], on[0], rhs[0]);
    var last = Row(on[1], above[1], zero, zero, zero, below[1], rhs[1]);
    if rows == 1u {
        // Both pairs hold the one unknown. The row that says so is large enough to be the pivot, and so stays exact.
        let huge = t_from_parts(real_power_of_two(real_BIAS - 2), real_zero());
        first = Row(t_neg(huge), zero, zero, zero, zero, huge, zero);
        last = Row(zero, above[0], zero, zero, below[0], on[0], rhs[0]);
    }
    #for k in 2..TRIDIAGONAL_ROWS
    if $k < rows {
        var next = Row(below[$k], on[$k], above[$k], zero, zero, zero, rhs[$k]);
        contest(&last, &next);
        contest(&last, &first);
        let pivot = normalised(last, COLUMNS, noise);
        (*pivots)[$k] = pivot;
        first = eliminated(first, pivot, COLUMNS);
        last = eliminated(next, pivot, COLUMNS);
    }
    #end
    return Link(first, last, scale);
}

// Leaves the unknowns of a run in the cells from `own`.
fn substitute_run(own: u32, rows: u32, found: Ends, pivots: ptr<function, array<Row, ITEMS>>) {
    var window = found.right;
    #for step in 2..TRIDIAGONAL_ROWS
    if ITEMS + 1u - $step < rows {
        const K = ITEMS + 1u - $step;
        cells[own + K] = window[0];
        let next = array<T, 3>(window[0], window[1], t_zero());
        window = Pair(substituted((*pivots)[K], COLUMNS, next, found.left), window[0]);
    }
    #end
    cells[own + 1u] = window[0];
    cells[own] = found.left[1];
}

fn run(group: u32, lane: u32) {
    let carrier = carrier_of(group, lane);
    let system = carrier.tile.system;
    var carried: array<Run, 4>;
    #for k in 0..TRIDIAGONAL_ROWS
    {
        let row = min(carrier.tile.first + carried_row(carrier, $k), system.len - 1u);
        let entries = coefficients(system, row);
        carried[0][$k] = entries[0];
        carried[1][$k] = entries[1];
        carried[2][$k] = entries[2];
        carried[3][$k] = b_at(system.start + row * params.row_stride);
    }
    #end

    let tile = tile_of(group, team_of(lane));
    let start = member_of(lane) * ITEMS;
    let rows = min(tile.items - min(start, tile.items), ITEMS);
    let own = cell_of(((team_of(lane) * ITEMS) << params.team_bits) + start);
    let below = dealt(carrier, own, carried[0]);
    let on = dealt(carrier, own, carried[1]);
    let above = dealt(carrier, own, carried[2]);
    let rhs = dealt(carrier, own, carried[3]);
    var pivots: array<Row, ITEMS>;
    let found = solve_tile(lane, tile, rows != 0u, reduced(below, on, above, rhs, rows, &pivots));
    if is_reducing() {
        return;
    }

    workgroupBarrier();
    substitute_run(own, rows, found, &pivots);
    workgroupBarrier();
    var finite = true;
    // Unrolled, this would hold the loads' addresses in registers all through the kernel.
    for (var row = carrier.member; row < carrier.tile.items; row += 1u << params.team_bits) {
        let value = cells[cell_of(carrier.base + row)];
        output_set(system.start + (carrier.tile.first + row) * params.row_stride, value);
        finite &= t_is_finite(value);
    }
    if !finite {
        report(system, NOT_FINITE);
    }
}
