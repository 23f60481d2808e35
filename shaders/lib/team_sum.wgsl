// `team_sum(lane, value)` adds up the values of each run of `$size` lanes, in a fixed order, for
// the first of them. Calls may follow one another with no barrier between them.

var<workgroup> team_values: array<T, WORKGROUP>;

fn team_sum(lane: u32, value: T) -> T {
    var sum = value;
    if $size > 1 {
        team_values[lane] = value;
        workgroupBarrier();
        if lane % $size == 0u {
            for (var member = 1u; member < $size; member++) {
                sum = t_add(sum, team_values[lane + member]);
            }
        }
        workgroupBarrier();
    }
    return sum;
}
