// `$name(lane, value)` combines one value from each invocation, in a fixed order, for lane 0.
// `$combine` commutes. Calls may follow one another with no barrier between them.

const $name_TEAMS = 16u;

var<workgroup> $name_lanes: array<$T, WORKGROUP>;
var<workgroup> $name_teams: array<$T, $name_TEAMS>;

fn $name(lane: u32, value: $T) -> $T {
    var total = value;
    $name_lanes[lane] = total;
    workgroupBarrier();
    if lane < $name_TEAMS {
        for (var member = 1u; member < WORKGROUP / $name_TEAMS; member++) {
            total = $combine(total, $name_lanes[member * $name_TEAMS + lane]);
        }
        $name_teams[lane] = total;
    }
    workgroupBarrier();
    if lane == 0u {
        for (var team = 1u; team < $name_TEAMS; team++) {
            total = $combine(total, $name_teams[team]);
        }
    }
    return total;
}
