//! The C interface. cbindgen makes `include/lanework.h` from it, so the comments on public items are for C's users.
//!
//! The one condition of each unsafe entry is the header's: its pointers have the sizes that its comment gives.

mod arguments;
mod band;
mod bits;
mod device;
mod primitives;
mod solver;
mod status;
