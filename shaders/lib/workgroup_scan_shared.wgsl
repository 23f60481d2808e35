// `workgroup_scan(lane, value)` through workgroup memory alone. The operator need not commute.
//
// Sixteen invocations each scan a team's values, and then everyone adds up the teams before theirs.

#use lib/scanned V=$V

const SCAN_TEAMS = 16u;
const SCAN_TEAM = WORKGROUP / SCAN_TEAMS;

// A spare slot for each team spreads the teams over the memory banks. It holds the team's total.
var<workgroup> scan_lanes: array<$V, WORKGROUP + SCAN_TEAMS>;

fn workgroup_scan(lane: u32, value: $V) -> Scanned {
    let own_team = lane / SCAN_TEAM;
    scan_lanes[lane + own_team] = value;
    workgroupBarrier();
    if lane < SCAN_TEAMS {
        let first = lane * (SCAN_TEAM + 1u);
        var running = $op_identity();
        for (var member = 0u; member < SCAN_TEAM; member++) {
            let next = scan_lanes[first + member];
            scan_lanes[first + member] = running;
            running = $op_combine(running, next);
        }
        scan_lanes[first + SCAN_TEAM] = running;
    }
    workgroupBarrier();
    var result = Scanned($op_identity(), $op_identity());
    for (var team = 0u; team < SCAN_TEAMS; team++) {
        if team == own_team {
            result.before = result.total;
        }
        result.total = $op_combine(result.total, scan_lanes[team * (SCAN_TEAM + 1u) + SCAN_TEAM]);
    }
    result.before = $op_combine(result.before, scan_lanes[lane + own_team]);
    return result;
}
