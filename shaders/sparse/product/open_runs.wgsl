// What runs of lanes leave open to the runs after them.

var<workgroup> run_sums: array<T, WORKGROUP / 4u>;
var<workgroup> run_closes: array<u32, WORKGROUP / 4u>;

fn publish_run(index: u32, left_open: T, closes: bool) {
    run_sums[index] = left_open;
    run_closes[index] = u32(closes);
}

// Adds what the runs before this one left open. A barrier comes between `publish_run` and this.
fn with_earlier_runs(index: u32, within: T) -> T {
    var sum = within;
    for (var later = index; later > 0u; later--) {
        sum = t_add(run_sums[later - 1u], sum);
        if run_closes[later - 1u] != 0u {
            break;
        }
    }
    return sum;
}
