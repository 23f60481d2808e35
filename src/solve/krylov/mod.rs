//! Iterative solvers. A method records its iterations, and one driver decides when they stop.
//!
//! A method's scalars and its stop flag stay on the device, so up to 16 iterations go in one submission, and fewer as the end
//! comes near. When the method's own residual meets the tolerance, the driver computes the true one, and restarts from that
//! if it falls short. It also restarts after a breakdown that followed some progress.
//!
//! The residual and the products are scaled by powers of two to norms near 1, so a huge or tiny system takes the same steps.
//! Only a fixed-point iteration with no preconditioner depends on the scale, by its nature.

mod batches;
mod bicgstab;
mod cg;
mod chebyshev;
mod context;
mod cr;
mod driver;
mod engine;
mod flexible_cg;
mod formulas;
mod gauge;
mod gmres;
mod heavy_rows;
mod idr;
mod inner;
mod least_squares;
mod lsqr;
mod method;
mod minres;
mod mixed;
mod qmrcgstab;
mod scaling;
mod solver;
mod spectrum;
mod stages;
mod state;
mod stopping;
mod sums;
mod system;
mod vectors;

pub use bicgstab::BiCgStab;
pub use cg::Cg;
pub(super) use chebyshev::Recurrence;
pub use chebyshev::{Chebyshev, FixedPoint};
pub use cr::Cr;
pub use flexible_cg::FlexibleCg;
pub use gmres::{Fgmres, Gmres};
pub(super) use heavy_rows::safe_weight;
pub use idr::Idr;
pub use inner::InnerSolver;
pub use lsqr::Lsqr;
pub use method::Method;
pub use minres::Minres;
pub use mixed::DefectCorrection;
pub use qmrcgstab::QmrCgStab;

pub use solver::Solver;
pub(super) use spectrum::estimate_ends;
pub use stopping::Progress;
pub(super) use stopping::{
    Pace, Stopping, Tolerances, check_tolerance, default_iteration_limit, default_tolerance, stopping_methods,
};
pub(super) use sums::{dot_of, norm_of, normalise, record_norm};
pub(super) use system::System;

use super::{basis, units};
use crate::gpu::Kernel;

pub(crate) static KERNELS: &[&Kernel] = &[
    &cg::ALPHA,
    &cg::RESIDUAL,
    &cg::PRECONDITIONED,
    &cg::BETA,
    &cg::DIRECTION,
    &bicgstab::SCALARS_STEP,
    &gmres::SCALARS_STEP,
    &gmres::EXTEND,
    &vectors::UPDATE,
    &formulas::FORMULAS,
    &basis::DOTS,
    &basis::TOTALS,
    &basis::COMBINE,
    &units::SCALE,
    &units::SETTLE,
];
