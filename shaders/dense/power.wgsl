// Raises each element to a power, in place. One invocation owns one element. Traffic: x read and written.

#use dense/power_$kind

// The whole part of the exponent's magnitude.
#param whole: u32
#write x: T

fn whole_power(base: T) -> T {
    var power = t_one();
    for (var digit = 32u - countLeadingZeros(params.whole); digit > 0u; digit--) {
        // It is squared, and then multiplied by the base if the digit is set.
        #loop k in 0..2
        if $k == 0u || ((params.whole >> (digit - 1u)) & 1u) != 0u {
            power = t_mul(power, t_select(power, base, $k == 1u));
        }
        #end
    }
    return power;
}

fn run(group: u32, lane: u32) {
    let index = group * WORKGROUP + lane;
    if index < x_len() {
        x_set(index, raised(x_at(index)));
    }
}
