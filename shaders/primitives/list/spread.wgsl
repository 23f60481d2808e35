// Each ranked splitter ranks the nodes up to the next splitter. Where lists merge, several write the same rank.
// Traffic: each successor and rank once, at random.

#use primitives/list/walk

#read splitter_ranks: u32
#write ranks: u32

fn run(group: u32, lane: u32) {
    let block = group * WORKGROUP + lane;
    if block >= splitter_ranks_len() || splitter_ranks_at(block) == NO_RANK {
        return;
    }
    let rank = splitter_ranks_at(block);
    var node = splitter_of(block);
    for (var links = 0u; links < LIST_LONG_WALK && node < successors_len(); links++) {
        ranks_set(node, rank - links);
        node = successors_at(node);
        if is_splitter(node) {
            break;
        }
    }
}
