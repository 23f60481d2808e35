//! Direct solvers for banded systems.
//!
//! Make a [`Band`], get its [`Factors`], and solve with them as often as needed. [`Options`] choose other
//! methods than the default. [`tridiagonal`] has faster solvers for three diagonals.
//!
//! # Memory
//!
//! With K diagonals on each side, N rows and P partitions, the band has (2K + 1) N elements. Beside it there are:
//!
//! | For | Elements |
//! |---|---|
//! | The factors | As many as the band, half with `cholesky`, and 1.5 times as many with row exchanges. Unless the band is narrow, each side is padded to a panel's width. |
//! | [`Method::Truncated`] | 5 K² P, and K N of scratch with [`Tips::LuOnly`] |
//! | [`Method::Exact`], [`Method::PivotedPartitions`] | 11 K² P, and K N of scratch |
//! | [`Method::Orthogonal`] | Factors of twice the band's size, and 52 K² P |
//! | [`Options::single_precision`] | Halves all of these, and adds a rounded band in scratch |
//! | Badly scaled rows that need exchanges | A second set of pivoted factors, and a copy of the band while it is made |
//! | A solve | Two more copies of b in scratch |
//!
//! The band, its factors and the right-hand sides may be longer than a binding, since each launch binds only the
//! columns that it works near. What follows must still be bound at once, or the result is [`Error::Limit`].
//!
//! | Bound at once | Size | Limit in the baseline tier |
//! |---|---|---|
//! | The columns that one row of the band reaches | (2K + 1)² elements | 224 MiB, or K up to 2,700 in `f64` |
//! | The columns that one step of a factorisation reaches | About 2 K², or 6 K² with row exchanges | 352 MiB |
//! | Three tips of spikes | K² each | Seven bindings together |
//! | The row exchanges | 4 bytes a row | What the factors leave of five bindings |

// The work goes through three layers:
//
// 1. The host plans. `layout` places the diagonal blocks, `plan` adds SPIKE's tips and reduced system, and `tree` plans
//    QR. A plan is a `table` of small `task`s, such as "factor this block" or "subtract this product".
// 2. `partitioned`, `pivoted` and `orthogonal` own the arrays of one method, and run its tasks through the launches of
//    `eliminate`, `exchange`, `sweep` and `dense`.
// 3. `factors` picks the method, and `refine` checks each solution.

mod band;
mod block;
mod dense;
mod eliminate;
mod entries;
mod equilibrated;
mod exchange;
mod factors;
mod layout;
mod multiply;
mod options;
mod orthogonal;
mod panels;
mod partitioned;
mod pivoted;
mod plan;
mod precision;
mod reduction;
mod refine;
mod sections;
mod shape;
mod spike;
mod state;
mod sweep;
mod table;
mod task;
mod tips;
mod tree;
pub mod tridiagonal;
mod tuning;
mod widths;

pub use band::Band;
pub(crate) use entries::Entries;
pub use factors::Factors;
pub(crate) use layout::Partition;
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
    &entries::SCATTER,
    &entries::LARGEST,
    &equilibrated::EQUILIBRATE,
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
    &widths::SMALL_SWEEPS.one_side.kernel,
    &widths::SMALL_SWEEPS.several_sides.kernel,
    &widths::LARGE_SWEEPS.one_side.kernel,
    &widths::LARGE_SWEEPS.several_sides.kernel,
    &widths::WIDE_SWEEPS.one_side.kernel,
    &widths::WIDE_SWEEPS.several_sides.kernel,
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
