// GMRES's part of the state. src/solve/krylov/gmres.rs has CYCLE_START too.

// The squared residual when the cycle began.
const CYCLE_START = FIRST_OWN_CELL;
// Its first word counts the cycle's steps that the solution doesn't have yet.
const PENDING = FIRST_OWN_CELL + 1u;
// The factor that makes u a unit vector, once it is orthogonal to the basis.
const U_FACTOR = FIRST_OWN_CELL + 2u;
// The component of u's product along that unit vector.
const LAST_PROJECTION = FIRST_OWN_CELL + 3u;
// The factor that scales the product as if u had been a unit vector. It includes the damping.
const W_FACTOR = FIRST_OWN_CELL + 4u;
