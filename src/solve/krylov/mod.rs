//! Krylov methods. A method records its iterations, and one driver decides when they stop.

mod cg;
mod driver;
mod options;
mod state;
mod sums;

pub use cg::Cg;
pub use options::Progress;

use crate::gpu::Kernel;

pub(crate) static KERNELS: &[&Kernel] = &[&cg::ALPHA, &cg::RESIDUAL, &cg::PRECONDITIONED, &cg::BETA, &cg::DIRECTION];
