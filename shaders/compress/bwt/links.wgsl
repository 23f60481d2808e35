// Finding room in the next round's list for the groups that still tie.
//
// One item of each group leads it. Each item has a link of two words:
//
//           first word                       second word
// a leader  LEADS with the group's size      the group's place among the large or the small groups
// another   the distance back to its leader  its own offset in the group
//
// Groups land in any order, which changes no rank.

#use compress/bwt/groups

#write links: u32
// The items in small groups, and those in large ones. Zeroed before each round.
#atomic totals: u32

var<workgroup> claimed: array<atomic<u32>, 2>;
var<workgroup> granted: array<u32, 2>;

// The size of the group that each of this invocation's items leads, or 0, and its place in the workgroup's claim.
var<private> led: array<vec2u, BWT_ITEMS>;

// The first of the items that a workgroup owns has the place 0.
fn own_place(lane: u32, k: u32) -> u32 {
    return k * WORKGROUP + lane;
}

// A barrier must follow.
fn start_claims(lane: u32) {
    if lane < 2u {
        atomicStore(&claimed[lane], 0u);
    }
}

fn lead(size: u32) -> vec2u {
    if size == 1u {
        return vec2u(1u, 0u);
    }
    return vec2u(size, atomicAdd(&claimed[u32(is_large(size))], size));
}

fn set_link(place: u32, first: u32, second: u32) {
    links_set(2u * place, first);
    links_set(2u * place + 1u, second);
}

// Writes the links of the leaders. The workgroup's items start at `first`.
fn settle_claims(lane: u32, first: u32) {
    workgroupBarrier();
    if lane < 2u && atomicLoad(&claimed[lane]) != 0u {
        granted[lane] = atomicAdd(&totals_data[totals_index(lane)], atomicLoad(&claimed[lane]));
    }
    workgroupBarrier();
    #for k in 0..BWT_ITEMS
    if led[$k].x != 0u {
        set_link(first + own_place(lane, $k), LEADS | led[$k].x, granted[u32(is_large(led[$k].x))] + led[$k].y);
    }
    #end
}
