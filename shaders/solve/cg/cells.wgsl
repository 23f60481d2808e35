// CG's part of the state.

// re(conj(r) * z), where z is the preconditioned residual.
const RHO = FIRST_OWN_CELL;
// The step along p: for the scaled residual, and for x.
const ALPHA = FIRST_OWN_CELL + 1u;
const X_ALPHA = FIRST_OWN_CELL + 2u;
const BETA = FIRST_OWN_CELL + 3u;
// Its first word is not 0 while an iteration is under way. An iteration that stops the solve still has to move x.
const UNDER_WAY = FIRST_OWN_CELL + 4u;

fn is_under_way() -> bool {
    return state_at(UNDER_WAY).x != 0u;
}
