// Teams of `members` lanes that each share a row. A team's lanes are `stride` apart, so that neighbouring lanes
// can read neighbouring words whichever way a layout runs.

#param members: u32
#param stride: u32
// The rows of a workgroup. Lanes that are left over have a seat past them.
#param group_rows: u32

var<workgroup> team_shares: array<T, WORKGROUP>;

struct Seat {
    row: u32,
    member: u32,
}

fn seat_of(lane: u32) -> Seat {
    if params.members == 1u {
        return Seat(lane, 0u);
    }
    let strides = lane / params.stride;
    return Seat(strides / params.members * params.stride + lane % params.stride, strides % params.members);
}

// The sum of a team's shares, in a fixed order, for its first member. Calls need no barrier between them.
fn team_sum(lane: u32, seat: Seat, share: T) -> T {
    var sum = share;
    if params.members > 1u {
        team_shares[lane] = share;
        workgroupBarrier();
        if seat.member == 0u && seat.row < params.group_rows {
            for (var member = 1u; member < params.members; member++) {
                sum = t_add(sum, team_shares[lane + member * params.stride]);
            }
        }
        workgroupBarrier();
    }
    return sum;
}
