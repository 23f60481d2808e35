// `workgroup_scan(lane, value)` by subgroup shuffles. The operator need not commute.
//
// Each subgroup scans its values, and then everyone adds up the subgroups before theirs.

#use lib/subgroup
#use lib/scanned V=$V

var<workgroup> scan_subgroups: array<$V, WORKGROUP / 4u>;

// The value `distance` places earlier in the subgroup, or the identity if there is none.
fn shuffle_from_earlier(value: $V, distance: u32) -> $V {
    let source = (subgroup.position - distance) & (subgroup.width - 1u);
    var bits = $v_to_bits(value);
    bits.x = subgroupShuffle(bits.x, source);
    if $BYTES > 4u {
        bits.y = subgroupShuffle(bits.y, source);
    }
    if $BYTES > 8u {
        bits.z = subgroupShuffle(bits.z, source);
        bits.w = subgroupShuffle(bits.w, source);
    }
    return $v_select($op_identity(), $v_from_bits(bits), subgroup.position >= distance);
}

fn workgroup_scan(lane: u32, value: $V) -> Scanned {
    var running = value;
    // The steps cover the widest subgroup, so that control flow doesn't depend on the width.
    for (var distance = 1u; distance < 128u; distance *= 2u) {
        running = $op_combine(shuffle_from_earlier(running, distance), running);
    }
    if subgroup.position == subgroup.width - 1u {
        scan_subgroups[subgroup.index] = running;
    }
    let within = shuffle_from_earlier(running, 1u);
    workgroupBarrier();
    var result = Scanned($op_identity(), $op_identity());
    for (var index = 0u; index * subgroup.width < WORKGROUP; index++) {
        if index == subgroup.index {
            result.before = result.total;
        }
        result.total = $op_combine(result.total, scan_subgroups[index]);
    }
    result.before = $op_combine(result.before, within);
    return result;
}
