//! Iterative solvers and preconditioners.

mod krylov;
mod precond;

pub use krylov::{BiCgStab, Cg, Progress};
pub use precond::Jacobi;

pub use crate::report::{Report, Status};
pub(crate) use krylov::KERNELS;
