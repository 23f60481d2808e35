//! Krylov methods. A method records its iterations, and one driver decides when they stop.

mod bicgstab;
mod cg;
mod driver;
mod options;
mod state;
mod sums;
mod vectors;

pub use bicgstab::BiCgStab;
pub use cg::Cg;
pub use options::Progress;

use crate::gpu::Kernel;

pub(crate) static KERNELS: &[&Kernel] = &[
    &cg::ALPHA,
    &cg::RESIDUAL,
    &cg::PRECONDITIONED,
    &cg::BETA,
    &cg::DIRECTION,
    &bicgstab::SCALARS_STEP,
    &vectors::UPDATE,
];
