// Merges pairs of sorted runs. Traffic: keys and values are read once and written once.
//
// A workgroup owns a tile of the output. It loads the parts of both runs that `splits` assigns to it, and each
// invocation finds its own start in them and merges a few elements.

#use primitives/merge/runs
#use primitives/merge/stage
#use primitives/merge/$values

// As merge/splits writes them.
#read splits: u32

fn output_count() -> u32 {
    return splits_at(splits_len() - 1u);
}

fn key_at(place: u32) -> T {
    return stage[place];
}

// The start and length of the tile's part of each run.
fn tile_runs(tile: u32, count: u32) -> vec4u {
    let pair = pair_at(tile * TILE);
    let diagonal = tile * TILE - pair.start;
    let first = splits_at(tile);
    var end = pair.runs.y;
    if diagonal + count < pair.runs.y + pair.runs.w {
        end = splits_at(tile + 1u);
    }
    // Only unsorted runs or a comparison that is no order need the clamp.
    let from_a = clamp(end, first, first + count) - first;
    return vec4u(pair.runs.x + first, from_a, pair.runs.z + diagonal - first, count - from_a);
}

fn run(group: u32, lane: u32) {
    let start = group * TILE;
    let count = min(output_count() - min(output_count(), start), TILE);
    var runs = vec4u();
    if count > 0u {
        runs = tile_runs(group, count);
    }
    #for k in 0..MERGE_ITEMS
    {
        let place = $k * WORKGROUP + lane;
        if place < runs.y {
            stage[place] = a_at(runs.x + place);
        } else if place < count {
            stage[place] = b_at(runs.z + place - runs.y);
        }
    }
    #end
    workgroupBarrier();
    let own = lane * MERGE_ITEMS;
    if own < count {
        let places = merge_from(vec4u(0u, runs.y, runs.y, runs.w), own);
        #for k in 0..MERGE_ITEMS
        sources[own + $k] = places[$k];
        #end
    }
    workgroupBarrier();
    store_tile(lane, start, count, runs.xyz);
}
