// `open_sum(lane, tail, closes)` adds up the tails of the lanes before this one, back to the last that closes a row.
// It is right for lanes that close a row, and for the last. This one uses subgroup shuffles, in runs of up to 32 lanes.

#use lib/subgroup
#use sparse/product/open_runs

fn from_earlier_lane(value: T, distance: u32) -> T {
    let source = (subgroup.position - distance) & (subgroup.width - 1u);
    var bits = t_to_bits(value);
    #for word in 0..4
    if 4u * $word < T_BYTES {
        bits[$word] = subgroupShuffle(bits[$word], source);
    }
    #end
    return t_from_bits(bits);
}

fn open_sum(lane: u32, tail: T, closes: bool) -> T {
    let width = min(subgroup.width, 32u);
    let position = lane & (width - 1u);
    let index = lane >> firstLeadingBit(width);
    let closers = subgroupBallot(closes)[subgroup.position / 32u];
    let start = firstLeadingBit((closers & (0xffffffffu >> (31u - position))) | 1u);
    var running = tail;
    #loop step in 0..5
    running = t_select(running, t_add(from_earlier_lane(running, 1u << $step), running), position >= start + (1u << $step));
    #end
    if position == width - 1u {
        publish_run(index, running, closers != 0u);
    }
    let within = t_select(t_zero(), from_earlier_lane(running, 1u), position > 0u);
    workgroupBarrier();
    if (closers & ((1u << position) - 1u)) == 0u && (closes || lane == WORKGROUP - 1u) {
        return with_earlier_runs(index, within);
    }
    return within;
}
