//! What an iterative solve reports. It stands apart from `solve` because [`crate::Error`] carries it.

use std::fmt;

/// Why a solve stopped.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Status {
    /// The true residual meets the tolerance, or is [as low as rounding allows](Report::limited_by_rounding).
    Converged,
    /// The iteration limit was reached.
    IterationLimit,
    /// The method would have divided by zero, or an operator that had to be definite is not.
    Breakdown,
    /// The residual grew to about 10⁸ times its starting size.
    Diverged,
    /// The residual has stopped falling, as it does when rounding keeps it above the tolerance. Three restarts in a row failed
    /// to halve it, or a cycle of GMRES gained nothing.
    Stagnated,
    /// An infinity or a NaN appeared.
    NonFinite,
    /// The progress callback asked to stop.
    Cancelled,
    /// The matrix maps some vector to zero, at least in this precision, and no x was found that matches b.
    ///
    /// Either rows of zeros cannot match b, or a failed solve took a step that the matrix maps to rounding errors, or x is so
    /// large that the rounding errors of A x exceed a hundredth of b.
    Singular,
    /// Some rows of a least-squares problem are so heavy that their rounding errors hide rows which x depends on.
    HeavyRows,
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
            Self::Singular => "singular",
            Self::HeavyRows => "heavy_rows",
        }
    }
}

/// The outcome of a solve.
#[derive(Clone, PartialEq)]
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
    /// The same with the rows scaled alike, for a stored matrix whose rows differ in size. It must meet the tolerance too.
    ///
    /// It is ‖W r‖ / ‖W b‖, where W divides each row by its largest entry, to a power of two. While the rows are within 2¹⁶
    /// of each other, the method runs on the system as it is. Beyond that it runs on the scaled system, which holds two more
    /// vectors and is scaled on both sides for a Hermitian method. The scales then stand in for a missing preconditioner.
    ///
    /// If some column lies 2¹² below the sizes of all its rows, the unknowns differ in their units too. Sixteen sweeps then
    /// balance the rows and the columns, and this is the larger of the two scaled residuals.
    pub scaled_residual: Option<f64>,
    /// For least squares, ‖Aᴴr‖ / (‖A‖ ‖r‖) with r = b − Ax, which may meet the tolerance in place of the residual.
    /// A stored matrix has its columns scaled alike for it.
    pub normal_residual: Option<f64>,
    /// For a stored matrix, a bound on the relative change of A and b that would make x exact: ‖b − Ax‖ / (‖A‖ ‖x‖ + ‖b‖),
    /// with rows and columns scaled alike. For least squares, the normal residual if that is less.
    pub backward_error: Option<f64>,
    /// Whether the solve has converged short of the default tolerance, because rounding allows no better. That needs a stored
    /// matrix, no tolerance set, and all of these:
    ///
    /// - The [`backward_error`](Self::backward_error) is within 64 rounding units.
    /// - The scaled residual is at most 0.01.
    /// - Solving for that residual to three digits changes x by less than a thousandth, so x has meaningful digits.
    pub limited_by_rounding: bool,
    /// For least squares, the columns that were found to depend on the others, to working precision. The solution is then
    /// one of many. Plain iterations that need no scaling don't look for them.
    pub dependent_columns: u32,
    /// The norm of b's part in a declared null space, over ‖b‖. The residuals are those of b without that part.
    pub null_part: f64,
    /// The relative residual of the first guess, and then the method's own estimate of it after each iteration,
    /// which is of the scaled residual while it runs on scaled rows.
    /// For the direct solver, it has the residual after each solve with the factors. A banded solve leaves it empty.
    pub history: Vec<f64>,
}

impl Report {
    pub(crate) fn new(method: &'static str, status: Status, iterations: usize, relative_residual: f64) -> Self {
        Self {
            method,
            status,
            iterations,
            relative_residual,
            scaled_residual: None,
            normal_residual: None,
            backward_error: None,
            limited_by_rounding: false,
            dependent_columns: 0,
            null_part: 0.0,
            history: Vec::new(),
        }
    }

    pub(crate) fn with_history(self, history: Vec<f64>) -> Self {
        Self { history, ..self }
    }

    /// Anything but convergence is an error.
    pub(crate) fn into_result(self) -> crate::Result<Self> {
        if self.status == Status::Converged { Ok(self) } else { Err(crate::Error::NotConverged { report: self }) }
    }
}

/// It leaves out the history, which may be long.
impl fmt::Debug for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Report")
            .field("method", &self.method)
            .field("status", &self.status)
            .field("iterations", &self.iterations)
            .field("relative_residual", &self.relative_residual)
            .finish_non_exhaustive()
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const UNSUITED: &str = "; the matrix may be singular or unsuited to this method";
        // It takes no preconditioner.
        let is_factored = self.method == "shift-invert";
        let (outcome, advice) = match self.status {
            Status::Converged => ("converged", ""),
            Status::IterationLimit if is_factored => ("reached its limit", "; allow more iterations"),
            Status::Stagnated if is_factored => ("stagnated", "; use a looser tolerance or a higher precision"),
            Status::IterationLimit => ("reached its limit", "; allow more iterations or use a stronger preconditioner"),
            Status::Breakdown => ("broke down", UNSUITED),
            Status::Diverged => ("diverged", UNSUITED),
            Status::Stagnated => {
                ("stagnated", "; use a looser tolerance, a higher precision or a stronger preconditioner")
            }
            Status::NonFinite => ("met an infinity or a NaN", "; check the matrix and the vectors"),
            Status::Cancelled => ("was cancelled", ""),
            Status::Singular => ("stopped", "; the matrix is singular to working precision"),
            Status::HeavyRows => (
                "stopped",
                "; some rows are so heavy that their rounding errors hide the others, so lower their weights",
            ),
        };
        let Self { method, iterations, relative_residual, .. } = self;
        let plural = if *iterations == 1 { "" } else { "s" };
        write!(
            f,
            "{method} {outcome} after {iterations} iteration{plural} with a relative residual of {relative_residual:.2e}"
        )?;
        if let Some(scaled) = self.scaled_residual.filter(|&scaled| scaled > 10.0 * relative_residual) {
            write!(f, " ({scaled:.2e} with its rows scaled alike)")?;
        }
        if let Some(normal) = self.normal_residual {
            write!(f, " and a normal residual of {normal:.2e}")?;
        }
        if let Some(backward) = self.backward_error.filter(|_| self.limited_by_rounding) {
            write!(f, ", which is as low as rounding allows: the backward error is {backward:.2e}")?;
        }
        if self.dependent_columns > 0 {
            write!(
                f,
                "; the rank falls short of the columns by {}, so x is the shortest of many",
                self.dependent_columns
            )?;
        }
        if self.null_part > *relative_residual {
            write!(f, ", leaving out the {:.2e} of b that lies in the null space", self.null_part)?;
        }
        f.write_str(advice)
    }
}
