// Where each tile of a merge starts in its first run. One invocation owns one tile, and does one binary search.

#use primitives/merge/runs
#use primitives/merge/path a=a_at b=b_at

#write splits: u32

fn run(group: u32, lane: u32) {
    let tile = group * WORKGROUP + lane;
    if tile < splits_len() && tile * TILE < output_count() {
        let pair = pair_at(tile * TILE);
        splits_set(tile, split(pair.runs, tile * TILE - pair.start));
    }
}
