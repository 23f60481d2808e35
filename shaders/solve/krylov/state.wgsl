// A solver's state on the device: cells of 16 bytes, each of which holds any scalar.
// src/solve/krylov/state.rs reads the same layout.

#$access state: vec4u

// The cells that every method has. x of CONTROL is the status, and y counts iterations.
const CONTROL = 0u;
// The power of two that the residual was divided by, so that its norm starts near 1 and its squares stay in range.
const SCALE = 1u;
// The squared norm of that residual at which the method claims convergence.
const SQUARED_TARGET = 3u;
// The power of two that products with the matrix are multiplied by, so that their squares stay in range too.
const DAMPING = 4u;
// A ring of the latest iterations' squared residuals.
const HISTORY = 6u;
const HISTORY_CELLS = 16u;
const FIRST_OWN_CELL = HISTORY + HISTORY_CELLS;

const RUNNING = 0u;
const REACHED_TARGET = 1u;
const BROKE_DOWN = 2u;
const DIVERGED = 3u;
const NOT_FINITE = 4u;

fn is_running() -> bool {
    return state_at(CONTROL).x == RUNNING;
}

fn real_cell(cell: u32) -> Real {
    return real_from_bits(state_at(cell));
}

fn scalar_cell(cell: u32) -> T {
    return t_from_bits(state_at(cell));
}
