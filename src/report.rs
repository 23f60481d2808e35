//! What an iterative solve reports. It stands apart from `solve` because [`crate::Error`] carries it.

use std::fmt;

/// Why a solve stopped.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Status {
    /// The true residual meets the tolerance.
    Converged,
    /// The iteration limit was reached.
    IterationLimit,
    /// The method would have divided by zero.
    Breakdown,
    /// The residual grew to 10⁸ times its starting size.
    Diverged,
    /// Rounding keeps the true residual above the tolerance.
    Stagnated,
    /// An infinity or a NaN appeared.
    NonFinite,
    /// The progress callback asked to stop.
    Cancelled,
}

impl Status {
    /// A fixed name for scripts, such as `"converged"` or `"iteration_limit"`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Converged => "converged",
            Self::IterationLimit => "iteration_limit",
            Self::Breakdown => "breakdown",
            Self::Diverged => "diverged",
            Self::Stagnated => "stagnated",
            Self::NonFinite => "non_finite",
            Self::Cancelled => "cancelled",
        }
    }
}

/// The outcome of a solve.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Report {
    /// The method, such as `"cg"`.
    pub method: &'static str,
    /// Why it stopped.
    pub status: Status,
    /// The iterations that it completed.
    pub iterations: usize,
    /// ‖b − Ax‖ / ‖b‖, computed afresh from the x that the caller holds. It is 0 when b is 0.
    pub relative_residual: f64,
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const UNSUITED: &str = "; the matrix may be singular or unsuited to this method";
        let (outcome, advice) = match self.status {
            Status::Converged => ("converged", ""),
            Status::IterationLimit => ("reached its limit", "; allow more iterations or use a stronger preconditioner"),
            Status::Breakdown => ("broke down", UNSUITED),
            Status::Diverged => ("diverged", UNSUITED),
            Status::Stagnated => ("stagnated", "; use a looser tolerance or a higher precision"),
            Status::NonFinite => ("met an infinity or a NaN", "; check the matrix and the vectors"),
            Status::Cancelled => ("was cancelled", ""),
        };
        let Self { method, iterations, relative_residual, .. } = self;
        let plural = if *iterations == 1 { "" } else { "s" };
        write!(
            f,
            "{method} {outcome} after {iterations} iteration{plural} with a relative residual of {relative_residual:.2e}{advice}"
        )
    }
}
