// Teams of `members` lanes that each share a row. A team's lanes are `stride` apart, so that neighbouring lanes
// can read neighbouring words whichever way a layout runs.

#param members: u32
#param members_reciprocal: u32
#param stride: u32
#param stride_reciprocal: u32
// The rows of a workgroup. Lanes that are left over have a seat past them.
#param group_rows: u32

var<workgroup> team_shares: array<T, WORKGROUP>;

struct Seat {
    row: u32,
    member: u32,
}

// Divides a number below 256 by d, where `reciprocal` is 2^16 / d rounded up. A real division takes 20 instructions.
fn small_quotient(number: u32, reciprocal: u32) -> u32 { return (number * reciprocal) >> 16u; }

fn seat_of(lane: u32) -> Seat {
    let strides = small_quotient(lane, params.stride_reciprocal);
    let team = small_quotient(strides, params.members_reciprocal);
    return Seat(lane - (strides - team) * params.stride, strides - team * params.members);
}

// The sum of a team's shares, in a fixed order, for its first member. Calls need no barrier between them.
fn team_sum(lane: u32, seat: Seat, share: T) -> T {
    var sum = share;
    if params.members > 1u {
        team_shares[lane] = share;
        workgroupBarrier();
        if seat.member == 0u && seat.row < params.group_rows {
            // If this loop compared `params.members` itself, FXC would take it for varying in the next call.
            for (var other = 0u; other < params.members - 1u; other++) {
                sum = t_add(sum, team_shares[lane + (other + 1u) * params.stride]);
            }
        }
        workgroupBarrier();
    }
    return sum;
}
