// Applies Householder reflections I - weight v conj(v) to columns. While factoring, the first column then becomes the
// next reflection: R on and above the diagonal, and v, whose leading 1 is implied, below it.
//
// One workgroup owns a column, and an invocation every WORKGROUP-th row. Traffic: the columns in and out, and the
// reflections through the cache.

#use dense/factor/faults
#use dense/factor/operands
#use lib/size
#use lib/workgroup_share name=total_of_all T=T combine=t_add
#use lib/workgroup_share name=largest_of_all T=vec2u combine=max

// Whether the last reflection comes first, which multiplies by Q rather than by its adjoint.
#param backward: u32
#write weights: Real

fn first_row_from(top: u32, lane: u32) -> u32 {
    return top + (lane + WORKGROUP - top % WORKGROUP) % WORKGROUP;
}

fn v_at(row: u32, step: u32) -> T {
    return t_select(factor_at(row, step), t_one(), row == step);
}

fn reflect_column(step: u32, column: u32, lane: u32) {
    var share = t_zero();
    for (var row = first_row_from(step, lane); row < params.rows; row += WORKGROUP) {
        share = t_fma(t_conj(v_at(row, step)), side_at(row, column), share);
    }
    let amount = t_neg(t_scale(weights_at(step), total_of_all(lane, share)));
    for (var row = first_row_from(step, lane); row < params.rows; row += WORKGROUP) {
        set_side(row, column, t_fma(amount, v_at(row, step), side_at(row, column)));
    }
}

fn exponent_of(key: u32) -> i32 {
    return clamp(real_biased_exponent(size_with_key(key)) - real_BIAS, 1 - real_BIAS, real_BIAS - 1);
}

// The entries are brought near 1 by a power of two, so that their squares stay in range.
fn make_reflection(step: u32, lane: u32) {
    // x is the key of the column's largest entry, and y that of its largest from the diagonal down.
    var keys = vec2u();
    for (var row = lane; row < params.rows; row += WORKGROUP) {
        let key = key_of(size_of(side_at(row, step)));
        keys = max(keys, vec2u(key, select(0u, key, row >= step)));
    }
    keys = largest_of_all(lane, keys);
    let exponent = exponent_of(keys.y);
    let factor = real_power_of_two(-exponent);
    storageBarrier();
    let head = t_scale(factor, side_at(step, step));
    var squares = real_zero();
    for (var row = first_row_from(step, lane); row < params.rows; row += WORKGROUP) {
        let value = t_scale(factor, side_at(row, step));
        squares = t_real_dot_add(value, value, squares);
    }
    squares = t_re(total_of_all(lane, t_from_parts(squares, real_zero())));
    storageBarrier();
    if lane == 0u {
        report(DEPENDENT, step, keys.y == 0u || exponent_of(keys.x) - exponent > i32(real_FRACTION) - 3);
        report(NOT_FINITE, step, !real_is_finite(size_with_key(keys.x)));
    }
    if keys.y == 0u {
        return;
    }
    var roots = array<Real, 2>(squares, t_real_dot_add(head, head, real_zero()));
    #loop k in 0..2
    roots[$k] = real_sqrt(roots[$k]);
    #end
    let norm = roots[0];
    let size = roots[1];
    let reach = real_add(norm, size);
    // 1 / size, 1 / reach, and the weight.
    var quotients = array<Real, 3>(size, reach, norm);
    #loop k in 0..3
    quotients[$k] = real_div(real_select(real_one(), reach, $k == 2u), quotients[$k]);
    #end
    // FXC turns a real `size` into an `abs`, and then fails to take its exponent.
    let is_slight = real_less(size, real_power_of_two(real_BIAS * 5 / 8 - real_BIAS));
    let phase = t_select(t_scale(quotients[0], head), t_one(), is_slight);
    let inverse = t_scale(quotients[1], t_conj(phase));
    let diagonal = t_scale(real_neg(real_mul(norm, real_power_of_two(exponent))), phase);
    for (var row = first_row_from(step, lane); row < params.rows; row += WORKGROUP) {
        set_side(row, step, t_select(t_mul(inverse, t_scale(factor, side_at(row, step))), diagonal, row == step));
    }
    if lane == 0u {
        weights_set(step, quotients[2]);
    }
}

fn run(group: u32, lane: u32) {
    for (var turn = params.first; turn < params.end; turn++) {
        let step = select(turn, params.end - 1u - (turn - params.first), params.backward != 0u);
        reflect_column(step, params.left + group, lane);
    }
    if faults_len() != 0u && group == 0u {
        make_reflection(params.left, lane);
    }
}
