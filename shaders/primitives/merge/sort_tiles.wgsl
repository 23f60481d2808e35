// Sorts each tile on its own, as the first pass of a merge sort. Traffic: keys and values are read once and written once.
//
// Each invocation sorts a few elements by insertion, and the workgroup then merges runs that double in length.

#use lib/length
#use primitives/merge/by_$by
#use primitives/merge/stage
#use primitives/merge/$values

#read keys: T

const TILE = WORKGROUP * MERGE_ITEMS;

fn key_at(place: u32) -> T {
    return stage[sources[place]];
}

fn insertion_sort(start: u32, end: u32) {
    for (var source = start; source < end; source++) {
        var place = source;
        for (; place > start; place--) {
            if !before(stage[source], key_at(place - 1u)) {
                break;
            }
            sources[place] = sources[place - 1u];
        }
        sources[place] = source;
    }
}

fn run(group: u32, lane: u32) {
    let start = group * TILE;
    let total = item_count(keys_len());
    let count = min(total - min(total, start), TILE);
    #for k in 0..MERGE_ITEMS
    if $k * WORKGROUP + lane < count {
        stage[$k * WORKGROUP + lane] = keys_at(start + $k * WORKGROUP + lane);
    }
    #end
    workgroupBarrier();
    let own = lane * MERGE_ITEMS;
    insertion_sort(own, min(own + MERGE_ITEMS, count));
    workgroupBarrier();

    for (var lanes = 1u; lanes < WORKGROUP; lanes *= 2u) {
        var held: array<u32, MERGE_ITEMS>;
        if own < count {
            let first = (lane & ~(2u * lanes - 1u)) * MERGE_ITEMS;
            let ends = min(first + vec2u(1u, 2u) * lanes * MERGE_ITEMS, vec2u(count));
            let places = merge_from(vec4u(first, ends.x - first, ends.x, ends.y - ends.x), own - first);
            #for k in 0..MERGE_ITEMS
            held[$k] = sources[places[$k]];
            #end
        }
        workgroupBarrier();
        #for k in 0..MERGE_ITEMS
        sources[own + $k] = held[$k];
        #end
        workgroupBarrier();
    }
    store_tile(lane, start, count, vec3u(start, count, 0u));
}
