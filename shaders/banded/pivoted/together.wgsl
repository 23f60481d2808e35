// A team that is a whole workgroup.

const TEAM = WORKGROUP;

var<workgroup> team_keys: array<atomic<u32>, 2>;
var<workgroup> team_values: array<T, TEAM>;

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

// The sum over the first `members`, for the first of them. Calls have a `team_sync` between them.
fn team_total(member: u32, members: u32, value: T) -> T {
    team_values[member] = value;
    workgroupBarrier();
    var sum = value;
    for (var other = 1u; other < min(members, TEAM) && member == 0u; other++) {
        sum = t_add(sum, team_values[other]);
    }
    return sum;
}
