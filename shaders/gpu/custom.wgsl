// A user's own kernel, and the conversions that it may call. One invocation calls its `run` once.

#use scalar/convert_float T=Real t=real
#use scalar/i32 T=Whole t=whole
#use scalar/convert_integer T=Whole t=whole

#param lanework_invocations: u32

#generated

fn real_from_i32(value: i32) -> Real { return real_from_double(whole_to_double(value)); }

fn real_from_f32(value: f32) -> Real {
    if REAL_BYTES == 4u {
        return real_from_bits(vec4u(bitcast<u32>(value), 0u, 0u, 0u));
    }
    return real_from_double(double_from_narrower(bitcast<u32>(value), 23u, 127u));
}

fn real_to_f32(value: Real) -> f32 {
    if REAL_BYTES == 4u {
        return bitcast<f32>(real_to_bits(value).x);
    }
    return bitcast<f32>(double_to_narrower(real_to_double(value), 23u, 127u));
}

fn run(group: u32, lane: u32) {
    let index = group * WORKGROUP + lane;
    if index < params.lanework_invocations {
        user_run(index);
    }
}
