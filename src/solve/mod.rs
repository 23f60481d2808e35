//! Iterative solvers and preconditioners.

mod krylov;
mod precond;
mod spike;

pub use krylov::{BiCgStab, Cg, Progress};
pub use precond::Jacobi;
pub use spike::{Phase, Spike, SpikeOptions, SpikeReport, Step};

pub use crate::report::{Report, Status};
pub(crate) use krylov::KERNELS;
