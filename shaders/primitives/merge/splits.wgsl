// Where each tile of a merge starts in its first run. One invocation owns one tile, and does one binary search.

#use lib/length
#use primitives/merge/runs
#use primitives/merge/path a=a_at b=b_at

// A word for each tile, and then the length of the output. That saves merge/tiles a binding.
#write splits: u32

fn output_count() -> u32 {
    return item_count(a_len() + select(0u, b_len(), params.run_length == 0u));
}

fn run(group: u32, lane: u32) {
    let tile = group * WORKGROUP + lane;
    let tiles = splits_len() - 1u;
    if tile == 0u {
        splits_set(tiles, output_count());
    }
    if tile < tiles && tile * TILE < output_count() {
        let pair = pair_at(tile * TILE);
        splits_set(tile, split(pair.runs, tile * TILE - pair.start));
    }
}
