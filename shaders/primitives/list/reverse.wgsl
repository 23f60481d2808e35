// Each node's predecessor, or the least if it has several. The head gets none. One invocation owns one node.

#param head: u32
#read successors: u32
#atomic predecessors: u32

fn run(group: u32, lane: u32) {
    let node = group * WORKGROUP + lane;
    if node < successors_len() {
        let next = successors_at(node);
        if next < successors_len() && next != params.head {
            atomicMin(&predecessors_data[predecessors_index(next)], node);
        }
    }
}
