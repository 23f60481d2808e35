// The arguments of an indirect dispatch that covers a count held on the device.
//
// They never exceed the grid that the host folded for the largest count, because an oversized
// indirect dispatch silently does nothing.

#param items_per_group: u32
// The workgroups of earlier slices.
#param skipped: u32
#param width: u32
#param height: u32
#param depth: u32
#read count: u32
#write arguments: u32

fn divide_up(a: u32, b: u32) -> u32 {
    return a / b + u32(a % b != 0u);
}

fn run(group: u32, lane: u32) {
    if lane == 0u {
        let groups = max(divide_up(count_at(0u), params.items_per_group), params.skipped) - params.skipped;
        let rows = divide_up(groups, params.width);
        arguments_set(0u, min(groups, params.width));
        arguments_set(1u, min(rows, params.height));
        arguments_set(2u, min(divide_up(rows, params.height), params.depth));
    }
}
