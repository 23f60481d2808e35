//! What a search for eigenvalues gives.

use std::fmt;

use super::EigenMethod;
use crate::solve::{Preconditioning, Report};
use crate::sparse::Format;
use crate::{Array, Scalar};

/// What an [`EigenProblem`](super::EigenProblem) found.
#[derive(Debug)]
#[non_exhaustive]
pub struct Modes<T: Scalar> {
    /// In ascending order, or descending if the largest were asked for.
    pub values: Vec<f64>,
    /// Their vectors, one after another. They are orthonormal in M, or for buckling in K.
    pub vectors: Array<T>,
    /// Each ‖K x − λ M x‖ / ‖M x‖, computed afresh with the rows in like units. With no M, or a definite diagonal one, an
    /// eigenvalue lies within about this of the value.
    pub residuals: Vec<f64>,
    /// Whether each value is zero but for rounding, as for a rigid motion. Its error is then not small beside itself.
    pub is_zero: Vec<bool>,
    /// That no value was missed. LOBPCG gives none, and nor do factors that are too inexact to count by.
    pub proof: Option<Proof>,
    /// The method that found them.
    pub method: EigenMethod,
    /// Its preconditioner, which for shift and invert is `Direct`.
    pub preconditioner: Preconditioning,
    /// The sparse factorisations that were made.
    pub factorisations: usize,
    /// The format that K was stored in.
    pub format: Format,
    /// Its residuals are the largest of those that the tolerance applies to.
    pub report: Report,
}

/// A range whose eigenvalues were counted by the inertia of K − σ M at its ends, and were all found.
///
/// It holds every value that is returned, and may hold a few more. If very many tie with the last, as for the identity, it
/// ends just short of those instead.
///
/// A count is used only if iterative refinement with its factors converges, which shows that rounding changed no sign.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Proof {
    /// Its lower end, which may be −∞.
    pub lower: f64,
    /// Its upper end, which may be ∞.
    pub upper: f64,
    /// The eigenvalues in between, with their repeats.
    pub count: usize,
    /// Those below the range, which gives each mode its number. It is not known for buckling, nor always for a singular M.
    pub below: Option<usize>,
}

impl fmt::Display for Proof {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { lower, upper, count, below } = *self;
        write!(f, "none was missed: inertia counts {count} eigenvalue{} ", if count == 1 { "" } else { "s" })?;
        match (lower.is_finite(), upper.is_finite(), below) {
            (false, ..) => write!(f, "below {upper:.4e}"),
            (_, false, _) => write!(f, "above {lower:.4e}"),
            (.., None) => write!(f, "from {lower:.4e} to {upper:.4e}"),
            (.., Some(below)) => write!(f, "from {lower:.4e} to {upper:.4e}, and {below} below"),
        }
    }
}
