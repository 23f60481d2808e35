// The small least-squares problem of GMRES, kept triangular by Givens rotations. src/solve/krylov/gmres.rs has the stages.
// One invocation takes a step, and the workgroup shares the substitution.

#use solve/krylov/control
#use solve/krylov/read_dots most=1
#use solve/gmres/cells

#param step: u32
#param ends_solve: u32
#param restart: u32
#param flexible: u32
// The results of basis/dots for u and its product.
#read projections: T
// Columns of `restart` + 1 numbers: COSINES, SINES and RIGHT_SIDE, and then `triangle` and `source` for each step.
#write table: T
// The multiples of the vectors that make up the change of x.
#write factors: T

const PROJECT = 0u;
const ROTATE = 1u;
const SUBSTITUTE = 2u;
const STAGE = $stage;

const COSINES = 0u;
const SINES = 1u;
const RIGHT_SIDE = 2u;

// A column of the rotated Hessenberg matrix, whose diagonal is stored inverted.
fn triangle(step: u32) -> u32 { return 3u + 2u * step; }
// The vector that a step multiplied, in terms of the stored ones.
fn source(step: u32) -> u32 { return 4u + 2u * step; }

fn entry(column: u32, row: u32) -> T { return table_at(column * (params.restart + 1u) + row); }
fn set_entry(column: u32, row: u32, value: T) { table_set(column * (params.restart + 1u) + row, value); }

fn from_real(value: Real) -> T { return t_from_parts(value, real_zero()); }

// Makes the step's column, as far as the diagonal, and turns it by the earlier rotations.
fn project(step: u32) {
    let whole = t_re(projections_at(2u * step));
    var rest = whole;
    var last_projection = projections_at(2u * step + 1u);
    for (var row = 0u; row < step; row++) {
        let projection = projections_at(2u * row);
        rest = t_real_dot_add(t_neg(projection), projection, rest);
        last_projection = t_fma(t_neg(t_conj(projection)), projections_at(2u * row + 1u), last_projection);
    }
    if !t_is_finite(last_projection) || !real_is_finite(rest) {
        stop(NOT_FINITE);
        return;
    }
    // If u was mostly rounding errors, the space holds all that it can.
    if !real_less(real_mul(whole, real_power_of_two(-8)), rest) {
        stop(REACHED_TARGET);
        return;
    }
    var roots = array<Real, 2>(whole, rest);
    var inverses: array<Real, 2>;
    #loop k in 0..2
    roots[$k] = real_sqrt(roots[$k]);
    inverses[$k] = real_div(real_one(), roots[$k]);
    #end
    let norm = roots[0];
    let inverse = inverses[0];
    let u_factor = inverses[1];
    let w_factor = real_mul(inverse, real_cell(DAMPING));
    last_projection = t_scale(u_factor, last_projection);
    set_real_cell(U_FACTOR, u_factor);
    set_real_cell(W_FACTOR, w_factor);
    set_cell(LAST_PROJECTION, last_projection);
    if step == 0u {
        set_entry(RIGHT_SIDE, 0u, from_real(norm));
        set_real_cell(CYCLE_START, whole);
    }
    var carried = t_zero();
    for (var row = 0u; row <= step; row++) {
        let own = t_select(projections_at(2u * row), from_real(real_mul(rest, u_factor)), row == step);
        let stored = t_select(own, t_select(t_zero(), t_one(), row == step), params.flexible != 0u);
        set_entry(source(step), row, t_scale(inverse, stored));
        let below = t_scale(w_factor, t_select(projections_at(2u * row + 1u), last_projection, row == step));
        if row == 0u {
            carried = below;
            continue;
        }
        let cosine = entry(COSINES, row - 1u);
        let sine = t_re(entry(SINES, row - 1u));
        set_entry(triangle(step), row - 1u, t_fma(t_conj(cosine), carried, t_scale(sine, below)));
        carried = t_fma(cosine, below, t_scale(real_neg(sine), carried));
    }
    set_entry(triangle(step), step, carried);
}

// Rotates away the entry below the diagonal, which is the norm of the next u.
fn rotate(step: u32, squared_below: Real) {
    let diagonal = entry(triangle(step), step);
    let inverse = t_re(checked_quotient(t_one(), from_real(real_sqrt(t_real_dot_add(diagonal, diagonal, squared_below)))));
    if !is_running() {
        return;
    }
    let cosine = t_scale(inverse, diagonal);
    let sine = real_mul(inverse, real_sqrt(squared_below));
    let side = t_re(entry(RIGHT_SIDE, step));
    let residual = real_mul(real_neg(sine), side);
    set_entry(COSINES, step, cosine);
    set_entry(SINES, step, from_real(sine));
    set_entry(triangle(step), step, from_real(inverse));
    set_entry(RIGHT_SIDE, step, t_scale(side, t_conj(cosine)));
    set_entry(RIGHT_SIDE, step + 1u, from_real(residual));
    state_set(PENDING, vec4u(step + 1u));
    finish_iteration(real_mul(residual, residual));
}

// Leaves zeros in the factors of steps that were not taken. An invocation owns every WORKGROUP-th row.
fn substitute(lane: u32) {
    let is_due = params.ends_solve != 0u || is_running();
    let pending = select(0u, state_at(PENDING).x, is_due);
    for (var row = lane; row < params.restart; row += WORKGROUP) {
        factors_set(row, t_zero());
    }
    for (var turn = 1u; turn <= params.step; turn++) {
        let step = params.step - turn;
        for (var row = lane; row <= step && step < pending; row += WORKGROUP) {
            let solved = t_scale(t_re(entry(triangle(step), step)), entry(RIGHT_SIDE, step));
            factors_set(row, t_fma(solved, entry(source(step), row), factors_at(row)));
            if row < step {
                set_entry(RIGHT_SIDE, row, t_fma(t_neg(solved), entry(triangle(step), row), entry(RIGHT_SIDE, row)));
            }
        }
        storageBarrier();
    }
    if lane == 0u && is_due {
        state_set(PENDING, vec4u());
    }
}

fn run(group: u32, lane: u32) {
    if STAGE == SUBSTITUTE {
        substitute(lane);
    } else if STAGE == ROTATE {
        read_dots(lane);
        if lane == 0u && is_running() {
            rotate(params.step, t_re(dots[0]));
        }
    } else if lane == 0u && is_running() {
        project(params.step);
    }
}
