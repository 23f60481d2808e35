// The values of rows of C = A B whose columns are known.
//
// A workgroup sums a piece of one row in its own memory. A way is the part of a row of B that falls in the piece. The
// products of several ways are loaded at once, and then added a way at a time. That fixes the order of each sum, and
// within a way no two invocations meet. Traffic: C once, A and B through the cache.

#use lib/counting
#use sparse/pattern m=b

// For each piece, xy is the range of its row's entries in A, and zw is the range of its own entries in C.
#read pieces: vec4u
#read a_columns: u32
#read a_values: T
#read b_values: T
#read c_columns: u32
#write c_values: T

// The entries of a piece. Both this and the workgroup are powers of two, up to 1,024.
const PIECE = WORKGROUP * PIECE_STEPS;
// Ways and their products are counted together, in one word:
// bits  0..21  the products
// bits 21..32  the ways
const WAY = 1u << 21u;

var<workgroup> piece_columns: array<u32, PIECE>;
var<workgroup> sums: array<T, PIECE>;
// For each listed way: its entry of A, the number of its first product, and what turns such a number into an entry of B.
var<workgroup> factors: array<T, WORKGROUP>;
var<workgroup> firsts: array<u32, WORKGROUP>;
var<workgroup> shifts: array<u32, WORKGROUP>;
var<workgroup> listed: u32;
var<workgroup> loaded: u32;

#use lib/last_at_most name=place_of list=piece_columns len=PIECE
#use lib/last_at_most name=way_of list=firsts len=WORKGROUP

// Lists the ways of a run of A's entries that are not empty, and counts them and their products. `reach` is an
// invocation's range of B's entries.
fn list_ways(lane: u32, factor: T, reach: vec2u) -> u32 {
    let own = select(0u, WAY + reach.y - reach.x, reach.x < reach.y);
    let scanned = workgroup_scan(lane, own);
    if own != 0u {
        factors[scanned.before / WAY] = factor;
        firsts[scanned.before / WAY] = scanned.before % WAY;
        shifts[scanned.before / WAY] = reach.x - scanned.before % WAY;
    }
    if lane >= scanned.total / WAY {
        firsts[lane] = scanned.total % WAY;
    }
    if lane == 0u {
        listed = scanned.total;
    }
    return workgroupUniformLoad(&listed);
}

// Adds the ways between two counts. They have at most a piece's length of products.
fn add_ways(lane: u32, start: u32, end: u32) {
    var values: array<T, PIECE_STEPS>;
    var ways: array<u32, PIECE_STEPS>;
    var places: array<u32, PIECE_STEPS>;
    #for step in 0..PIECE_STEPS
    {
        let wanted = start % WAY + $step * WORKGROUP + lane;
        let product = min(wanted, end % WAY - 1u);
        let way = way_of(product);
        values[$step] = b_values_at(shifts[way] + product);
        places[$step] = b_columns_at(shifts[way] + product);
        ways[$step] = select(NOWHERE, way, product == wanted);
    }
    #end
    #for step in 0..PIECE_STEPS
    places[$step] = place_of(places[$step]);
    #end
    for (var way = start / WAY; way < end / WAY; way++) {
        let factor = factors[way];
        #loop step in 0..PIECE_STEPS
        if ways[$step] == way {
            sums[places[$step]] = t_fma(factor, values[$step], sums[places[$step]]);
        }
        #end
        workgroupBarrier();
    }
}

fn add_run(lane: u32, factor: T, reach: vec2u) {
    let all = list_ways(lane, factor, reach);
    var done = 0u;
    for (var turn = 0u; turn < WORKGROUP && done < all; turn++) {
        // No way is longer than the piece, so at least one fits.
        let room = done % WAY + PIECE;
        if lane == 0u {
            let way = way_of(room);
            loaded = select(way * WAY + firsts[way], all, all % WAY <= room);
        }
        let end = workgroupUniformLoad(&loaded);
        add_ways(lane, done, end);
        done = end;
    }
}

fn run(group: u32, lane: u32) {
    let piece = pieces_at(group);
    #for step in 0..PIECE_STEPS
    {
        let place = $step * WORKGROUP + lane;
        piece_columns[place] = select(NOWHERE, c_columns_at(min(piece.z + place, piece.w - 1u)), piece.z + place < piece.w);
        sums[place] = t_zero();
    }
    #end
    let span = vec2u(c_columns_at(piece.z), c_columns_at(piece.w - 1u) + 1u);
    let entries = min(piece.y - piece.x, PIECE_WAYS);
    for (var done = 0u; done < entries; done += WORKGROUP) {
        let entry = piece.x + min(done + lane, entries - 1u);
        var reach = vec2u();
        if done + lane < entries {
            reach = vec2u(b_seek(a_columns_at(entry), span.x), b_seek(a_columns_at(entry), span.y));
        }
        add_run(lane, a_values_at(entry), reach);
    }
    #for step in 0..PIECE_STEPS
    if piece.z + $step * WORKGROUP + lane < piece.w {
        c_values_set(piece.z + $step * WORKGROUP + lane, sums[$step * WORKGROUP + lane]);
    }
    #end
}
