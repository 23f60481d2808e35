// The scalars of BiCGStab(l), from the dot products that the vector kernels left. One invocation does the work.
// src/solve/krylov/bicgstab.rs has the same cells, slots and stages.

#use solve/krylov/control
#use solve/krylov/read_dots most=46

#param stage: u32
#param degree: u32

const RHO = FIRST_OWN_CELL;
const ALPHA = FIRST_OWN_CELL + 1u;
const BETA = FIRST_OWN_CELL + 2u;
// The polynomial's coefficient j, from 1, is in the cell GAMMA + j.
const GAMMA = FIRST_OWN_CELL + 2u;

const SQUARE_SLOT = 0u;
const SHADOW_SLOT = 1u;

const START = 0u;
const STEP_LENGTH = 1u;
const NEXT_STEP = 2u;
const MINIMISE = 3u;
const NEXT_CYCLE = 4u;

// The slot of conj(r[i]) . r[j], for j <= i and 1 <= i.
fn gram(i: u32, j: u32) -> u32 {
    return 1u + i * (i + 1u) / 2u + j;
}

// The gammas that minimise the norm of r[0] - sum(gamma[j] r[j]), from the normal equations. A vector that depends
// on those before it is left out, which may end the next cycle with a breakdown and a fresh start.
fn minimise() {
    for (var k = 1u; k <= params.degree; k++) {
        set_cell(GAMMA + k, dots[gram(k, k)]);
    }
    for (var k = 1u; k <= params.degree; k++) {
        let pivot = t_re(dots[gram(k, k)]);
        let noise = real_mul(t_re(scalar_cell(GAMMA + k)), real_power_of_two(2 - i32(real_FRACTION)));
        let is_usable = real_less(noise, pivot) && real_biased_exponent(pivot) != 0;
        let inverse = real_select(real_zero(), real_div(real_one(), real_select(real_one(), pivot, is_usable)), is_usable);
        dots[gram(k, k)] = t_from_parts(inverse, real_zero());
        for (var i = k + 1u; i <= params.degree; i++) {
            let factor = t_neg(t_scale(inverse, dots[gram(i, k)]));
            // The last turn is for the right-hand side, which is column 0.
            for (var j = k + 1u; j <= i + 1u; j++) {
                let column = j % (i + 1u);
                let above = t_select(dots[gram(k, 0u)], t_conj(dots[gram(min(j, i), k)]), column != 0u);
                dots[gram(i, column)] = t_fma(factor, above, dots[gram(i, column)]);
            }
        }
    }
    for (var k = params.degree; k >= 1u; k--) {
        var sum = dots[gram(k, 0u)];
        for (var j = k + 1u; j <= params.degree; j++) {
            sum = t_fma(t_neg(t_conj(dots[gram(j, k)])), scalar_cell(GAMMA + j), sum);
        }
        set_cell(GAMMA + k, t_scale(t_re(dots[gram(k, k)]), sum));
    }
}

fn run(group: u32, lane: u32) {
    read_dots(lane);
    if lane != 0u || !is_running() {
        return;
    }
    let stage = params.stage;
    if stage == START {
        set_cell(RHO, dots[SQUARE_SLOT]);
        return;
    }
    if stage == NEXT_CYCLE {
        check_residual(t_re(dots[SQUARE_SLOT]));
    } else if stage != STEP_LENGTH {
        finish_iteration(t_re(dots[SQUARE_SLOT]));
    }
    if !is_running() {
        return;
    }
    // The stage MINIMISE has a variant of its own, because FXC compiles two short shaders sooner than one long one.
    if $minimises {
        minimise();
        return;
    }

    // alpha = rho / (shadow . u), and beta = alpha * (the new rho) / rho, over -omega when a cycle has ended.
    let shadowed = dots[SHADOW_SLOT];
    let rho = scalar_cell(RHO);
    let divisor = t_mul(rho, t_select(t_one(), t_neg(scalar_cell(GAMMA + params.degree)), stage == NEXT_CYCLE));
    let is_step = stage == STEP_LENGTH;
    let quotient = checked_quotient(t_select(shadowed, rho, is_step), t_select(divisor, shadowed, is_step));
    if is_step {
        set_cell(ALPHA, quotient);
    } else if is_running() && t_is_zero(shadowed) {
        stop(BROKE_DOWN);
    } else {
        set_cell(BETA, t_mul(scalar_cell(ALPHA), quotient));
        set_cell(RHO, shadowed);
    }
}
