// Splits the small groups without sorting them: each item compares its key with all the others of its group, in
// workgroup memory, and its rank grows by the number that are less.
//
// An item has two words of `keys`. The first is its key, and the second its shape:
//
// bits  0..16  its offset in its group
// bits 16..32  the group's size
//
// Traffic: keys and links once, and at random the ranks that change.

#use compress/bwt/links

// The part of the list that holds the small groups.
#param start: u32
#param end: u32
#read keys: u32
#read items: u32
#write ranks: u32

// The workgroup's keys, with as many on each side as a group can reach.
const WINDOW = OWNED + 2u * BWT_SMALL_GROUP;

var<workgroup> window: array<u32, WINDOW>;

// Returns the item's entry of `led`.
fn compare(first: u32, place: u32, shape: u32) -> vec2u {
    let offset = shape & 0xffffu;
    let own = BWT_SMALL_GROUP + place;
    let key = window[own];
    var less = 0u;
    var earlier = 0u;
    var leader = own;
    for (var other = own - 1u; other + 1u > own - offset; other--) {
        let seen = window[other];
        less += u32(seen < key);
        earlier += u32(seen == key);
        leader = select(leader, other, seen == key);
    }
    var later = 0u;
    for (var other = own + 1u; other < own - offset + (shape >> 16u); other++) {
        let seen = window[other];
        less += u32(seen < key);
        later += u32(seen == key);
    }
    if less != 0u {
        let item = items_at(first + place);
        ranks_set(item, ranks_at(item) + less);
    }
    if earlier == 0u {
        return lead(later + 1u);
    }
    set_link(first + place, own - leader, earlier);
    return vec2u();
}

fn run(group: u32, lane: u32) {
    let first = params.start + group * OWNED;
    start_claims(lane);
    var shapes: array<u32, BWT_ITEMS>;
    #for k in 0..BWT_ITEMS
    {
        let own = min(first + own_place(lane, $k), params.end - 1u);
        window[BWT_SMALL_GROUP + own_place(lane, $k)] = keys_at(2u * own);
        shapes[$k] = keys_at(2u * own + 1u);
    }
    #end
    for (var margin = lane; margin < 2u * BWT_SMALL_GROUP; margin += WORKGROUP) {
        let slot = select(margin, margin + OWNED, margin >= BWT_SMALL_GROUP);
        window[slot] = keys_at(2u * min(first + slot - BWT_SMALL_GROUP, params.end - 1u));
    }
    workgroupBarrier();
    #for k in 0..BWT_ITEMS
    if first + own_place(lane, $k) < params.end {
        led[$k] = compare(first, own_place(lane, $k), shapes[$k]);
    }
    #end
    settle_claims(lane, first);
}
