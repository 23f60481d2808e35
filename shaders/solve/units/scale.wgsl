// Multiplies each element by a power of two that follows from two sizes. One invocation owns an element.

#use lib/log_size

// The factor is 2^offset first^(first_halves / 2) second^(second_halves / 2).
#param offset: i32
#param first_halves: i32
#param second_halves: i32
// The exponent that stands for no size in `first`, and the least that any size there counts as.
#param missing: i32
#param floor: i32
// Whether the factor is instead 1 where `first` has no size, and 0 elsewhere.
#param keeps_missing: u32
// Either may be empty.
#read first: u32
#read second: u32
// Empty for scaling in place.
#read x: T
#write y: T

fn run(group: u32, lane: u32) {
    let index = group * WORKGROUP + lane;
    if index >= y_len() {
        return;
    }
    var halves = 0;
    var is_missing = false;
    if first_len() != 0u {
        is_missing = first_at(index) == 0u;
        halves = params.first_halves * max(select(signed_log(first_at(index)) >> 4u, params.missing, is_missing), params.floor);
    }
    if second_len() != 0u && second_at(index) != 0u {
        halves += params.second_halves * (signed_log(second_at(index)) >> 4u);
    }
    var factor = real_power_of_two(clamp(params.offset + (halves >> 1u), 1 - real_BIAS, real_BIAS - 1));
    if params.keeps_missing != 0u {
        factor = real_select(real_zero(), real_one(), is_missing);
    }
    var value: T;
    if x_len() != 0u {
        value = x_at(index);
    } else {
        value = y_at(index);
    }
    y_set(index, t_scale(factor, value));
}
