// Finds the first index that is too large or, on request, less than the one before it. One invocation checks one.

#use sparse/index/fault

#param limit: u32
#param ascending: u32
#read indices: u32

fn run(group: u32, lane: u32) {
    let at = group * WORKGROUP + lane;
    if at >= indices_len() {
        return;
    }
    let decreases = params.ascending != 0u && indices_at(at) < indices_at(max(at, 1u) - 1u);
    if decreases || indices_at(at) >= params.limit {
        report_fault(at);
    }
}
