//! Direct solvers for banded systems.
//!
//! Make a [`Band`], get its [`Factors`], and solve with them as often as needed. [`Options`] choose other
//! methods than the default. [`tridiagonal`] has faster solvers for three diagonals.

mod band;
mod block;
mod dense;
mod eliminate;
mod exchange;
mod factors;
mod layout;
mod multiply;
mod options;
mod orthogonal;
mod panels;
mod partitioned;
mod pieces;
mod pivoted;
mod plan;
mod precision;
mod reduction;
mod refine;
mod shape;
mod spike;
mod task;
mod tasks;
mod tips;
mod tree;
pub mod tridiagonal;
mod tuning;
mod widths;

pub use band::Band;
pub use factors::Factors;
pub(crate) use layout::{Entries, Partition};
pub(crate) use options::{Factoring, factoring_methods};
pub use options::{Method, Options, Progress, Tips};
pub(crate) use partitioned::Partitioned;
pub(crate) use pivoted::{Pivoted, PivotedPlan};
pub(crate) use plan::{Coupling, FIRST_COUPLING, Plan, automatic_partitions};
pub(crate) use precision::{Precision, Solve, in_precision, with_factors};
pub use refine::Report;
pub use shape::Shape;

use crate::Error;
use crate::gpu::Kernel;

/// The most diagonals on each side of the main one.
pub(crate) const LARGEST_BANDWIDTH: usize = 16_384;

/// A step from one right-hand side to the next must fit a shader's signed index.
const MOST_ROWS: u64 = i32::MAX as u64;

pub(crate) static KERNELS: &[&Kernel] = &[
    &band::IMPORT,
    &multiply::MULTIPLY,
    &layout::SCATTER,
    &layout::LARGEST,
    &dense::COPY,
    &dense::PRODUCT,
    &dense::LARGE_PRODUCT,
    &widths::FACTOR_NARROW,
    &widths::MEDIUM[0].factor.kernel,
    &widths::MEDIUM[1].factor.kernel,
    &widths::MEDIUM[2].factor.kernel,
    &widths::MEDIUM[3].factor.kernel,
    &widths::MEDIUM[4].factor.kernel,
    &widths::WIDE_PANEL,
    &panels::UPDATE,
    &widths::SWEEP_NARROW,
    &widths::SMALL_TILES.one_side.kernel,
    &widths::SMALL_TILES.several_sides.kernel,
    &widths::LARGE_TILES.one_side.kernel,
    &widths::LARGE_TILES.several_sides.kernel,
    &widths::WIDE_TILES.one_side.kernel,
    &widths::WIDE_TILES.several_sides.kernel,
    &exchange::FACTOR,
    &exchange::PANEL,
    &exchange::SWEEP,
    &orthogonal::PANEL,
    &orthogonal::UPDATE,
    &tridiagonal::ROWS,
    &tridiagonal::LINKS,
    &tridiagonal::DETERMINANT,
];

/// Which of a matrix, its transpose and its conjugate transpose is meant, as `shaders/banded/lib/` numbers them.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Orientation {
    Plain,
    Transposed,
    Adjoint,
}

fn non_finite(what: impl std::fmt::Display) -> Error {
    Error::NonFinite { message: format!("{what} holds an infinity or a NaN") }
}
