// A tile of keys in workgroup memory, and the merge of two runs in it.
//
// Keys stay where they were loaded, and `sources` lists them in order. The kernel defines `key_at(place)`.

#use primitives/merge/path a=key_at b=key_at

#write merged: T

var<workgroup> stage: array<T, TILE>;
var<workgroup> sources: array<u32, TILE>;

// The places of the elements that a merge puts from `diagonal` on. Those past its end are rubbish within the tile.
fn merge_from(runs: vec4u, diagonal: u32) -> array<u32, MERGE_ITEMS> {
    let taken = split(runs, diagonal);
    let ends = runs.xz + runs.yw;
    let last = ends.y - 1u;
    var next = runs.xz + vec2u(taken, diagonal - taken);
    var first_key = key_at(min(next.x, last));
    var second_key = key_at(min(next.y, last));
    var places: array<u32, MERGE_ITEMS>;
    #for k in 0..MERGE_ITEMS
    if next.y < ends.y && (next.x >= ends.x || before(second_key, first_key)) {
        places[$k] = next.y;
        next.y++;
        second_key = key_at(min(next.y, last));
    } else {
        places[$k] = min(next.x, last);
        next.x++;
        first_key = key_at(min(next.x, last));
    }
    #end
    return places;
}

// Writes the tile's `count` keys in the order of `sources`, with their values. `origin` is what was loaded: the start and
// length in `a`, and the start in `b`.
fn store_tile(lane: u32, start: u32, count: u32, origin: vec3u) {
    #for k in 0..MERGE_ITEMS
    if $k * WORKGROUP + lane < count {
        merged_set(start + $k * WORKGROUP + lane, stage[sources[$k * WORKGROUP + lane]]);
    }
    #end
    move_values(lane, start, count, origin);
}
