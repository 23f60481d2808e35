// Votes on what kind of matrix this is, from rows that are picked by chance.
//
// Each row has an invocation for every number of unknowns that a node might have. The invocation for 1 votes on the
// row itself.

#use sparse/pattern m=a
#use lib/size
#use lib/scramble

#param most_unknowns: u32
// A longer row has no vote, and nor has one with a single entry.
#param longest: u32
// The share of a row's entries that may differ from their mirror images, in a matrix that counts as symmetric.
#param skew: Real
// A row counts as pushing if its pushes add up to more than this share of its pulls.
#param push: Real
// The share of its terms that may be left of a sum that counts as cancelling.
#param rest: Real
#read values: T
#write votes: u32

// The bits of a vote.
const COUNTS = 1u;
const IS_UNSYMMETRIC = 2u;
const PUSHES = 4u;
const FITS_NODE = 8u;

fn vote_on_row(row: u32) -> u32 {
    let is_negative = real_less(t_re(values_at(a_find(row, row))), real_zero());
    var pulls = real_zero();
    var pushes = real_zero();
    var difference = real_zero();
    let entries = a_row(row);
    for (var entry = entries.x; entry < entries.y; entry++) {
        let column = a_columns_at(entry);
        // A fixed value often keeps its column, although its row is that of the identity.
        if column == row || a_row_len(column) == 1u {
            continue;
        }
        // Real parts are alike in a Hermitian matrix and in a complex symmetric one.
        let value = t_re(values_at(entry));
        let mirror = a_find(column, row);
        var mirrored = real_zero();
        if mirror != NOWHERE {
            mirrored = t_re(values_at(mirror));
        }
        difference = real_add(difference, real_abs(real_sub(value, mirrored)));
        let pull = real_select(real_neg(value), value, is_negative);
        pulls = real_add(pulls, real_max(pull, real_zero()));
        pushes = real_sub(pushes, real_min(pull, real_zero()));
    }
    let is_unsymmetric = real_less(real_mul(params.skew, real_add(pulls, pushes)), difference);
    return select(0u, IS_UNSYMMETRIC, is_unsymmetric) | select(0u, PUSHES, real_less(real_mul(params.push, pulls), pushes));
}

// Whether shifting any one unknown of all nodes alike leaves the row at rest, although it depends on several.
fn ignores_shifts(row: u32, unknowns: u32) -> bool {
    let entries = a_row(row);
    var felt = 0u;
    var uncancelled = 0u;
    for (var unknown = 0u; unknown < unknowns; unknown++) {
        var sum = t_zero();
        var sizes = real_zero();
        for (var entry = entries.x; entry < entries.y; entry++) {
            if a_columns_at(entry) % unknowns == unknown {
                sum = t_add(sum, values_at(entry));
                sizes = real_add(sizes, size_of(values_at(entry)));
            }
        }
        felt += u32(!real_is_zero(sizes));
        uncancelled += u32(real_less(real_mul(params.rest, sizes), size_of(sum)));
    }
    return felt > 1u && uncancelled == 0u;
}

// A row fits its node if it has the columns of the node's furthest row, which it would not if that were several nodes.
// Where zeros were dropped, the two must at least begin and end in the same nodes, and ignore shifts as a solid does.
fn fits_node(row: u32, unknowns: u32) -> bool {
    let own = a_row(row);
    let far = a_row(row - row % unknowns + select(0u, unknowns - 1u, 2u * (row % unknowns) < unknowns));
    let len = own.y - own.x;
    var differences = u32(len != far.y - far.x || len % unknowns != 0u);
    for (var position = 0u; position < len && differences == 0u; position++) {
        differences = u32(a_columns_at(own.x + position) != a_columns_at(far.x + position));
    }
    let begin_alike = a_columns_at(own.x) / unknowns == a_columns_at(far.x) / unknowns;
    let end_alike = a_columns_at(own.y - 1u) / unknowns == a_columns_at(far.y - 1u) / unknowns;
    return differences == 0u || (begin_alike && end_alike && ignores_shifts(row, unknowns));
}

fn run(group: u32, lane: u32) {
    let index = group * WORKGROUP + lane;
    if index >= votes_len() {
        return;
    }
    let row = scramble(index / params.most_unknowns + 1u) % a_rows();
    let unknowns = index % params.most_unknowns + 1u;
    var vote = 0u;
    if a_row_len(row) > 1u && a_row_len(row) <= params.longest {
        vote = COUNTS;
        if unknowns == 1u {
            vote |= vote_on_row(row);
        } else if a_rows() % unknowns == 0u && fits_node(row, unknowns) {
            vote |= FITS_NODE;
        }
    }
    votes_set(index, vote);
}
