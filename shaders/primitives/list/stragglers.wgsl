// Nodes that no splitter reached, such as the first few of a list, take a short walk of their own.
// What that doesn't settle is left as a hop for pointer jumping. One invocation owns one node.

#use primitives/list/walk

#read splitter_ranks: u32
#write ranks: u32
#write targets: u32
// Becomes the number of nodes if any is unsettled.
#write pending: u32

fn run(group: u32, lane: u32) {
    let node = group * WORKGROUP + lane;
    if node >= ranks_len() {
        return;
    }
    var hop = Hop(END, ranks_at(node));
    if hop.links == NO_RANK {
        hop = walk(node, LIST_SHORT_WALK);
        if hop.node != END {
            let rest = splitter_ranks_at(hop.node / LIST_SPACING);
            if is_splitter(hop.node) && rest != NO_RANK {
                hop = Hop(END, hop.links + rest);
            } else {
                pending_set(0u, ranks_len());
            }
        }
        ranks_set(node, hop.links);
    }
    targets_set(node, hop.node);
}
