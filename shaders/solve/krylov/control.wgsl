// Changing a solver's state, from one invocation. A status other than RUNNING stays until the host restarts.

#use solve/krylov/state access=write

fn set_real_cell(cell: u32, value: Real) {
    state_set(cell, real_to_bits(value));
}

fn stop(status: u32) {
    state_set(CONTROL, vec4u(status, state_at(CONTROL).yzw));
}

// Counts an iteration and applies the stopping rules. The residual started out with a norm near 1.
fn finish_iteration(squared_residual: Real, squared_target: Real) {
    const DIVERGED_EXPONENT = 54;
    state_set(CONTROL, state_at(CONTROL) + vec4u(0u, 1u, 0u, 0u));
    set_real_cell(SQUARED_RESIDUAL, squared_residual);
    if !real_is_finite(squared_residual) {
        stop(NOT_FINITE);
    } else if !real_less(squared_target, squared_residual) {
        stop(REACHED_TARGET);
    } else if real_less(real_power_of_two(DIVERGED_EXPONENT), squared_residual) {
        stop(DIVERGED);
    }
}

// numerator / denominator, which stops the solve if it cannot be had.
fn checked_quotient(numerator: Real, denominator: Real) -> Real {
    if !real_is_finite(numerator) || !real_is_finite(denominator) {
        stop(NOT_FINITE);
        return real_zero();
    }
    let quotient = real_div(numerator, real_select(denominator, real_one(), real_is_zero(denominator)));
    if real_is_zero(denominator) || !real_is_finite(quotient) {
        stop(BROKE_DOWN);
        return real_zero();
    }
    return quotient;
}
