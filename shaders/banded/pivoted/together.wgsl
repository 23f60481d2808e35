// A team that is a whole workgroup.

const TEAM = WORKGROUP;
const TEAM_PARTS = 8u;

var<workgroup> team_keys: array<atomic<u32>, 2>;
// Each member's value, and then TEAM_PARTS partial sums.
var<workgroup> team_values: array<T, TEAM + TEAM_PARTS>;

fn team_index(group: u32, lane: u32) -> u32 {
    return group;
}

// Comes before the first `team_max`.
fn team_start() {
    atomicStore(&team_keys[0], 0u);
    atomicStore(&team_keys[1], 0u);
    workgroupBarrier();
}

fn team_sync() {
    storageBarrier();
    workgroupBarrier();
}

// `turn` counts the calls, which have a `team_sync` between them.
fn team_max(member: u32, turn: u32, key: u32) -> u32 {
    if key != 0u {
        atomicMax(&team_keys[turn % 2u], key);
    }
    if member == 0u {
        atomicStore(&team_keys[1u - turn % 2u], 0u);
    }
    workgroupBarrier();
    return atomicLoad(&team_keys[turn % 2u]);
}

// The sum over the first `members`. Calls have a `team_sync` between them.
fn team_total(member: u32, members: u32, value: T) -> T {
    team_values[member] = value;
    workgroupBarrier();
    if member < TEAM_PARTS {
        var part = t_zero();
        for (var other = member; other < min(members, TEAM); other += TEAM_PARTS) {
            part = t_add(part, team_values[other]);
        }
        team_values[TEAM + member] = part;
    }
    workgroupBarrier();
    var sum = t_zero();
    for (var part = 0u; part < TEAM_PARTS; part++) {
        sum = t_add(sum, team_values[TEAM + part]);
    }
    return sum;
}
