// A team of one invocation, for narrow bands. pivoted/together has the same functions.

const TEAM = 1u;

fn team_index(group: u32, lane: u32) -> u32 { return group * WORKGROUP + lane; }
fn team_start() {}
fn team_sync() {}
fn team_max(member: u32, turn: u32, key: u32) -> u32 { return key; }
fn team_total(member: u32, members: u32, value: T) -> T { return value; }
