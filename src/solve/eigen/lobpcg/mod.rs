//! A few extreme eigenpairs of a Hermitian matrix, by LOBPCG (Knyazev, 2001).

mod sign;
mod space;

use std::fmt;
use std::ops::ControlFlow;

use super::Which;
use super::accuracy::Accuracy;
use crate::error::check_length;
use crate::gpu::block_on;
use crate::solve::distributed::in_any;
use crate::solve::krylov::{Stopping, System, default_iteration_limit};
use crate::solve::units::Units;
use crate::solve::{NullSpace, Progress, Report, Status};
use crate::{Error, Operator, Result, Scalar, ViewMut};
use sign::hides_other_sign;
pub(super) use sign::is_indefinite;
use space::Space;

pub(super) const MOST_WANTED: usize = 64;

/// The vectors beyond those wanted, which speed up the last of these when the next eigenvalue is near.
const GUARDS: usize = 2;

/// The iterations in a row that may fail to lower the residual or to move a value.
const FRUITLESS_ITERATIONS: usize = 200;

/// What [`Lobpcg`] found.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Eigenvalues {
    /// From the chosen end inwards.
    pub values: Vec<f64>,
    /// ‖A x − λ x‖ for each unit vector, computed afresh. An eigenvalue lies within this of the value.
    pub residuals: Vec<f64>,
    /// Whether each value is zero but for rounding. Its error is then bounded by its residual alone, and not relative
    /// to itself.
    pub is_zero: Vec<bool>,
    /// Its residuals are the largest of those that the tolerance applies to.
    pub report: Report,
}

/// LOBPCG, for up to 64 of the smallest or largest eigenvalues of a symmetric or Hermitian matrix, with their vectors.
///
/// It takes any operator. For a stored matrix, [`EigenProblem`](super::EigenProblem) does more, and chooses for you.
///
/// For k of them it iterates on k + 2 vectors, and holds 6 k + 13. An iteration takes up to 5 k + 10 products and two
/// read-backs, and the host solves a dense problem of up to 3 k + 6 rows. So it suits a few eigenvalues of a large matrix.
/// Vectors that have converged stay in the search space, but get no new directions.
///
/// It has stagnated when 200 iterations lower neither the residual nor the values. Symmetry is not checked, but a matrix
/// without it cannot give a false eigenpair.
///
/// The search keeps out of huge rows, where an eigenvalue of the other sign could hide. So if the rows differ by over 1/√ε
/// and the values all lie on one side of zero, CG on the scaled matrix must confirm that it is definite. Otherwise the
/// status is [`Status::Breakdown`].
///
/// ```
/// use lanework::solve::{Lobpcg, Which};
/// use lanework::sparse::{Csr, Stencil};
///
/// let gpu = lanework::Gpu::open()?;
/// let a = Csr::<f64>::new(&gpu, &Stencil::Poisson2d.triplets(5)?)?;
/// let mut vectors = gpu.zeros(2 * 25)?;
/// let found = Lobpcg::new(&a, 2, Which::Smallest).solve(&mut vectors)?;
/// assert!((found.values[1] - (3.0 - 3f64.sqrt())).abs() < 1e-10);
/// # Ok::<(), lanework::Error>(())
/// ```
#[must_use]
pub struct Lobpcg<'a, T: Scalar> {
    system: System<'a, T>,
    mass: Option<&'a dyn Operator<T>>,
    /// By default it is estimated from the matrix.
    accuracy: Option<Accuracy>,
    stopping: Stopping<'a>,
    wanted: usize,
    which: Which,
}

impl<'a, T: Scalar> Lobpcg<'a, T> {
    /// A solver for `count` eigenvalues from one end.
    pub fn new(matrix: &'a dyn Operator<T>, count: usize, which: Which) -> Self {
        Self {
            system: System::new(matrix),
            mass: None,
            accuracy: None,
            stopping: Stopping::default(),
            wanted: count,
            which,
        }
    }

    /// Makes the problem A x = λ M x, for a positive definite M, in which the vectors are then orthonormal.
    ///
    /// The residual is ‖A x − λ M x‖, so scale M to a diagonal near 1, as [`EigenProblem`](super::EigenProblem) does.
    pub fn mass(mut self, mass: &'a dyn Operator<T>) -> Self {
        self.mass = Some(mass);
        self
    }

    pub(super) fn accuracy(self, accuracy: Accuracy) -> Self {
        Self { accuracy: Some(accuracy), ..self }
    }

    /// Sets a positive definite operator. For the smallest eigenvalues it approximates the matrix's inverse.
    pub fn precondition(mut self, preconditioner: &'a dyn Operator<T>) -> Self {
        self.system.preconditioner = Some(preconditioner);
        self
    }

    /// Sets the ‖A x − λ x‖ / |λ| to reach. The default is 1e-8, or 1e-5 in single precision.
    ///
    /// Where rounding keeps the residual above that, the tolerance's square root is enough, or that the value
    /// [is zero](Eigenvalues::is_zero).
    pub fn tolerance(mut self, tolerance: f64) -> Self {
        self.stopping.tolerance = Some(tolerance);
        self
    }

    /// Limits the iterations. The default is ten for each row, and at least 1,000, or a million for a distributed
    /// matrix.
    pub fn max_iterations(mut self, limit: usize) -> Self {
        self.stopping.max_iterations = Some(limit);
        self
    }

    /// Sets a function that is called after each iteration. `Break` gives [`Error::NotConverged`] with
    /// [`Status::Cancelled`], and leaves vectors to go on from.
    pub fn on_progress(mut self, callback: impl FnMut(Progress) -> ControlFlow<()> + 'a) -> Self {
        self.stopping.on_progress = Some(Box::new(callback));
        self
    }

    /// Searches only among the vectors that are orthogonal to these, which may be any known eigenvectors.
    pub fn null_space(mut self, null_space: &'a NullSpace<T>) -> Self {
        self.system.null_space = Some(null_space);
        self
    }

    /// Finds the eigenpairs, and blocks until it is done.
    ///
    /// `vectors` holds guesses, one after another, which may be zeros. It is left with orthonormal eigenvectors. If the
    /// tolerance is not met, the error is [`Error::NotConverged`] and they are the latest approximations.
    pub fn solve<'v>(&mut self, vectors: impl Into<ViewMut<'v, T>>) -> Result<Eigenvalues> {
        self.search(vectors.into())
    }

    fn too_many(&self, most: usize) -> Error {
        Error::invalid(format!("{} eigenvalues were asked for, but the count must be from 1 to {most}", self.wanted))
    }

    fn search(&mut self, vectors: ViewMut<'_, T>) -> Result<Eigenvalues> {
        let (system, wanted, rows) = (self.system, self.wanted, self.system.matrix.rows());
        system.check("lobpcg")?;
        if let Some(mass) = self.mass {
            check_length("a column of the mass matrix", mass.rows(), rows)?;
            check_length("a row of the mass matrix", mass.columns(), rows)?;
        }
        let most = if system.reducer().is_some() { MOST_WANTED } else { rows.min(MOST_WANTED) };
        if !(1..=most).contains(&wanted) {
            return Err(self.too_many(most));
        }
        check_length("the array of eigenvectors", vectors.len(), wanted.saturating_mul(rows))?;
        let (tolerance, limit) = (self.stopping.tolerance::<T>()?, self.stopping.iteration_limit(system));
        let mut rec = vectors.view().gpu().record();
        let units = block_on(Units::of(&mut rec, system.matrix, None, true))?;
        let Self { mass, accuracy, .. } = *self;
        let accuracy = accuracy.map_or_else(|| Accuracy::new(&mut rec, system, units.as_ref(), tolerance), Ok)?;
        let sign = if self.which == Which::Smallest { 1.0 } else { -1.0 };

        let mut space = Space::new(system, mass, units.as_ref(), vectors.view(), wanted, wanted + GUARDS)?;
        let (mut history, mut active) = (Vec::new(), Vec::new());
        let (mut least_error, mut least_sum, mut fruitless) = (f64::INFINITY, f64::INFINITY, 0);
        loop {
            let Some(values) = space.rayleigh_ritz(sign, &active)? else {
                return Err(Error::NotConverged {
                    report: Report::new("lobpcg", Status::NonFinite, history.len(), f64::NAN),
                });
            };
            if values.len() < wanted {
                return Err(self.too_many(values.len()));
            }
            let pairs = space.pairs(&values)?;
            let error_of = |index: usize| accuracy.error(pairs[index]);
            let rounding = 32.0 * pairs[..wanted].iter().map(|&pair| accuracy.unit(pair)).fold(0.0, f64::max);
            let error = (0..wanted).map(error_of).max_by(f64::total_cmp).unwrap_or(0.0);
            let sum = sign * values[..wanted].iter().sum::<f64>();
            fruitless = if error < least_error || sum < least_sum - rounding { 0 } else { fruitless + 1 };
            (least_error, least_sum) = (least_error.min(error), least_sum.min(sum));
            let iterations = history.len();
            history.push(error);
            let status = if pairs.iter().any(|pair| !pair.residual.is_finite()) {
                Status::NonFinite
            } else if error <= tolerance {
                Status::Converged
            } else if iterations >= limit {
                Status::IterationLimit
            } else if fruitless == FRUITLESS_ITERATIONS {
                Status::Stagnated
            } else if in_any(system.reducer(), self.stopping.cancels_at(iterations, error))? {
                Status::Cancelled
            } else {
                active = (0..values.len()).filter(|&index| error_of(index) > tolerance).collect();
                space.expand(&active, &pairs)?;
                continue;
            };
            let may_hide = status == Status::Converged && (sign * values[0] > 0.0 || accuracy.is_zero(pairs[0]));
            let is_hidden = may_hide
                && units.as_ref().map_or(Ok(false), |units| {
                    hides_other_sign(&mut rec, system, units, sign, default_iteration_limit(units.shape.0))
                })?;
            let status = if is_hidden { Status::Breakdown } else { status };
            space.copy_to(wanted, vectors)?;
            let report = Report { history, ..Report::new("lobpcg", status, iterations, error) }.into_result()?;
            let found = pairs[..wanted].iter().map(|&pair| (pair.value, pair.residual, accuracy.is_zero(pair)));
            let (values, residuals, is_zero) = found.collect();
            return Ok(Eigenvalues { values, residuals, is_zero, report });
        }
    }
}

impl<T: Scalar> fmt::Debug for Lobpcg<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Lobpcg").field("count", &self.wanted).field("which", &self.which).finish_non_exhaustive()
    }
}
