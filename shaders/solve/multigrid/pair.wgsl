// A round of matching: each single vertex proposes to the single neighbour that it is most strongly coupled to. Two that
// propose to each other are a pair.
//
// One invocation owns a vertex. The matrix is Hermitian, so the strongest edge among single vertices always makes a pair.

#use sparse/pattern m=a
#use lib/size
#use lib/scramble

#read values: T
// Each vertex's proposal, or NOWHERE.
#read before: u32
#write after: u32
// The lower vertex of each one's pair, or itself, and a flag for each lower vertex of a pair.
#write leaders: u32
#write roots: u32
// A word that is set if a single vertex has proposed.
#atomic unfinished: u32

// An edge's key is the key of its size, with the lowest DROPPED_BITS replaced by a scrambled number.
// Sizes within a quarter of each other tie, and chance decides. Otherwise a smooth slope would match one pair a round.
const DROPPED_BITS = select(21u, 18u, REAL_BYTES == 8u);

fn is_paired(vertex: u32) -> bool {
    let other = before_at(vertex);
    return other != NOWHERE && before_at(other) == vertex;
}

fn run(group: u32, lane: u32) {
    let vertex = group * WORKGROUP + lane;
    if vertex >= after_len() {
        return;
    }
    var choice = before_at(vertex);
    let is_single = !is_paired(vertex);
    leaders_set(vertex, select(min(vertex, choice), vertex, is_single));
    roots_set(vertex, u32(!is_single && vertex < choice));
    if is_single {
        choice = NOWHERE;
        var best = 0u;
        let row = a_row(vertex);
        for (var entry = row.x; entry < row.y; entry++) {
            let other = a_columns_at(entry);
            let chance = scramble(scramble(min(vertex, other) + 1u) + max(vertex, other)) >> (32u - DROPPED_BITS);
            let key = ((key_of(size_of(values_at(entry))) >> DROPPED_BITS) << DROPPED_BITS) | chance;
            if other != vertex && (choice == NOWHERE || key > best) && !is_paired(other) {
                choice = other;
                best = key;
            }
        }
        if choice != NOWHERE {
            atomicStore(&unfinished_data[unfinished_index(0u)], 1u);
        }
    }
    after_set(vertex, choice);
}
