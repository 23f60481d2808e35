// One round of pointer jumping: each node's hop is joined to that of its target. One invocation owns one node.

#use lib/length

const END = 0xffffffffu;

// In the last round, a node that hasn't reached an end never will.
#param is_last: u32
#read targets: u32
#read links: u32
#write new_targets: u32
#write new_links: u32
// Empty, or a word that becomes the number of nodes if any is unsettled.
#write pending: u32

fn run(group: u32, lane: u32) {
    let node = group * WORKGROUP + lane;
    if node >= item_count(targets_len()) {
        return;
    }
    var reached = targets_at(node);
    var total = links_at(node);
    if reached != END {
        total += links_at(reached);
        reached = targets_at(reached);
    }
    if reached != END && pending_len() != 0u && pending_at(0u) == 0u {
        pending_set(0u, targets_len());
    }
    new_targets_set(node, reached);
    new_links_set(node, select(total, END, reached != END && params.is_last != 0u));
}
