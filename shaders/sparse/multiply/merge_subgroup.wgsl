// `merge_row` by a subgroup, whose lanes share the cursors out and keep them in registers. The lanes agree on each
// entry's column by a minimum, so every branch around a subgroup call is the same for all of them.

#use lib/subgroup
#use sparse/multiply/merge

fn team_width() -> u32 { return subgroup.width; }
fn leads_team() -> bool { return subgroup.position == 0u; }

@diagnostic(off, subgroup_uniformity)
fn from_partner(word: u32, distance: u32) -> u32 { return subgroupShuffle(word, subgroup.position ^ distance); }

@diagnostic(off, subgroup_uniformity)
fn least_in_team(word: u32) -> u32 { return subgroupMin(word); }

// The lane's first entry of A. Its others follow a subgroup's width apart.
var<private> first: u32;
var<private> cursors: array<vec2u, MERGE_LANE_WAYS>;
var<private> heads: array<u32, MERGE_LANE_WAYS>;

// Takes a way's product if it belongs to the column, and returns its next column.
fn advance(way: u32, column: u32) -> u32 {
    if heads[way] == column {
        take(first + way * subgroup.width, cursors[way].x);
        cursors[way].x++;
        heads[way] = head_of(cursors[way]);
    }
    return heads[way];
}

fn merge_row(row: u32) -> u32 {
    let entries = a_row(row);
    let ways = entries.y - entries.x;
    if ways > MERGE_LANE_WAYS * subgroup.width {
        return NOWHERE;
    }
    first = entries.x + subgroup.position;
    var next = NOWHERE;
    var has_long = false;
    #for k in 0..MERGE_LANE_WAYS
    heads[$k] = NOWHERE;
    if first + $k * subgroup.width < entries.y {
        cursors[$k] = b_row(a_columns_at(first + $k * subgroup.width));
        heads[$k] = head_of(cursors[$k]);
        next = min(next, heads[$k]);
        has_long |= is_long(cursors[$k]);
    }
    #end
    if least_in_team(u32(!has_long)) == 0u {
        return NOWHERE;
    }

    var column = least_in_team(next);
    var len = 0u;
    for (; len < params.most_products && column != NOWHERE; len++) {
        next = NOWHERE;
        #loop k in 0..2
        next = min(next, advance($k, column));
        #end
        // Most rows need no more ways than those.
        if ways > 2u * subgroup.width {
            #loop k in 2..MERGE_LANE_WAYS
            next = min(next, advance($k, column));
            #end
        }
        emit(len, column);
        column = least_in_team(next);
    }
    return select(NOWHERE, len, column == NOWHERE);
}

fn run(group: u32, lane: u32) {
    let end = min((group + 1u) * MERGE_GROUP_ROWS, a_rows());
    for (var row = group * MERGE_GROUP_ROWS + subgroup.index; row < end; row += WORKGROUP / subgroup.width) {
        work_on(row);
    }
}
