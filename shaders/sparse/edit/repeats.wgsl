// Finds an index that a list holds twice, given one place of each. One invocation checks one.

#use sparse/index/fault

#read list: u32
#read places: u32

fn run(group: u32, lane: u32) {
    let at = group * WORKGROUP + lane;
    if at < list_len() && places_at(list_at(at)) != at {
        report_fault(list_at(at));
    }
}
