// Links each splitter to the next. One invocation owns one splitter. Traffic: each successor once, at random.

#use primitives/list/walk

// By block.
#write targets: u32
#write links: u32

fn run(group: u32, lane: u32) {
    let block = group * WORKGROUP + lane;
    if block >= targets_len() {
        return;
    }
    var hop = Hop(END, 0u);
    if splitter_of(block) < successors_len() {
        hop = walk(splitter_of(block), LIST_LONG_WALK);
    }
    if hop.node != END {
        // A splitter that gave up points to itself, and so stays unranked until the last stage.
        hop.node = select(block, hop.node / LIST_SPACING, is_splitter(hop.node));
    }
    targets_set(block, hop.node);
    links_set(block, hop.links);
}
