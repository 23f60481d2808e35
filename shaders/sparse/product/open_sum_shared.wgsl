// `open_sum(lane, tail, closes)`, as in `open_sum_subgroup`, through workgroup memory alone.

#use sparse/product/open_runs

const RUN = 16u;

var<workgroup> lane_tails: array<T, WORKGROUP>;
var<workgroup> lane_closes: array<u32, WORKGROUP>;

fn open_sum(lane: u32, tail: T, closes: bool) -> T {
    lane_tails[lane] = tail;
    lane_closes[lane] = u32(closes);
    workgroupBarrier();
    let ends_run = lane % RUN == RUN - 1u;
    var within = t_zero();
    var is_closed = false;
    for (var later = lane; (closes || ends_run) && later % RUN > 0u && !is_closed; later--) {
        within = t_add(lane_tails[later - 1u], within);
        is_closed = lane_closes[later - 1u] != 0u;
    }
    if ends_run {
        publish_run(lane / RUN, t_select(t_add(within, tail), tail, closes), closes || is_closed);
    }
    workgroupBarrier();
    if !is_closed && (closes || lane == WORKGROUP - 1u) {
        return with_earlier_runs(lane / RUN, within);
    }
    return within;
}
