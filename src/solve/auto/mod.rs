//! Choosing a format, a method and a preconditioner from the matrix, and falling back when they fail.
//!
//! A `search` takes a `survey` of the matrix, and lists the `plan`s that suit it. It then `run`s them from a `queue`.
//! In its `turn`, a plan is `prepared` by building its operators, and leaves an `attempt` in the `details`. Iterations
//! `race` against the price of the direct solver. The `subject` of all this is a matrix on one device or on several ranks.

mod attempt;
mod built;
mod columns;
mod dense;
mod details;
mod fit;
mod plan;
mod preconditioning;
mod prepared;
mod queue;
mod race;
mod run;
mod saddle_point;
mod search;
mod singular;
mod stiff;
mod subject;
mod survey;
mod turn;

use std::fmt;

pub use attempt::Attempt;
pub use built::SendableOperator;
pub(super) use columns::Columns;
pub use details::{ColumnReport, Details};
pub use preconditioning::Preconditioning;
pub(super) use search::{Job, Kept};
pub(crate) use subject::{Operators, Request, Subject, largest_entry, scale_for, scaled_and_rounded};
pub(super) use survey::ROUNDED_ASYMMETRY;
pub(crate) use survey::Survey;

use super::krylov::{Stopping, stopping_methods};
use super::{DirectOptions, Method, NullSpace, Precision, Report, Settings, SpikeOptions};
use crate::sparse::{Csr, Storage};
use crate::{Result, Scalar, View, ViewMut};

/// A solver that picks the format, the method and the preconditioner from the matrix.
///
/// When those stall or fail it tries others, and factors the matrix once that looks cheaper. A matrix that is not square is
/// solved in the sense of least squares. What worked is kept for the next right-hand side.
///
/// It solves as a [`LinearSystem`](super::LinearSystem) does, but borrows its matrix, which may be
/// [spread over ranks](crate::cluster::Matrix::auto).
///
/// # What is tried
///
/// It reads the diagonal, and tests for symmetry with two random products. It then tries the rows of this table that
/// apply, in order, each from the guess. Large means 50,000 rows or more.
///
/// | The matrix | Method | Preconditioner |
/// |---|---|---|
/// | Square, with up to 2,000 rows or a zero on the diagonal, unless a format is named | The direct solver | |
/// | Hermitian, with a diagonal of one sign | CG | Multigrid if large; Jacobi; IC(0) if large |
/// | Hermitian and large, with a positive diagonal | MINRES | Jacobi |
/// | Hermitian, with a zero or both signs on the diagonal | MINRES | None |
/// | Unsymmetric, with no zero on the diagonal | BiCGStab(2) | Multigrid if large and the diagonal has one sign; Jacobi |
/// | Unsymmetric, with a zero there | GMRES(30) | None |
/// | Large, with no zero on the diagonal, and not for CG | GMRES(30) | ILU(0) |
/// | Any square one | The direct solver | |
/// | The same, if there can be no factors | BiCGStab(2) | SPIKE |
/// | Not square, with up to 2²⁴ numbers, and up to 64 columns or up to 256 and rows that differ by over 2⁸ | LSQR | QR |
/// | Any other that is not square | LSQR | None; QR for up to 256 columns, or for more the sparse factors of AᴴA, unless A is wide or that is nearly singular |
///
/// Without native `f64`, the first iteration that applies is tried in mixed precision beforehand, on a copy that is scaled
/// into the range of `f32`. The direct solver, if it comes first, chooses its own precision.
///
/// # When an attempt ends
///
/// An attempt ends when it fails, when its preconditioner cannot be built, or when it stalls. It has stalled if 2 √rows
/// iterations don't halve the least residual. That count is at least 100, or 1,000 for CG, and it is 50 with multigrid or
/// exact factors. If all attempts fail and the best was only slow, that one goes on with ten times the patience.
///
/// Iterations also run against the estimated time of factoring, which is shared among the right-hand sides. CG gets a
/// quarter of that time, and other methods a tenth. After that they go on only while their rate would end the solve within
/// the whole of it. At first the estimate is the time of the analysis. If the analysis shows that the factors cost far more,
/// the iterations get another turn, and if there can be no factors, an unhurried one. An attempt is left out
/// if its set-up and 16 iterations would not fit in that quarter, so a large matrix that is cheap to factor gets no
/// multigrid. Several ranks don't factor.
///
/// Two kinds of singular system are [`Error::Singular`](crate::Error::Singular) without the other attempts. One has rows of
/// zeros that cannot match b. The other has a Hermitian matrix that maps the constants to zero, while b has a constant part.
///
/// # Example
///
/// ```
/// use lanework::{io::Triplets, solve::Auto, sparse::Csr};
///
/// let gpu = lanework::Gpu::open()?;
/// // [[0, 2], [3, 1]]
/// let a = Csr::new(&gpu, &Triplets::from_csr(2, &[0, 1, 3], &[1, 0, 1], &[2.0f64, 3.0, 1.0])?)?;
/// let (b, mut x) = (gpu.upload(&[4.0, 5.0])?, gpu.zeros(2)?);
/// let mut auto = Auto::new(&a);
/// assert!(auto.solve(&b, &mut x)?.relative_residual <= 1e-8);
/// auto.attempts().iter().for_each(|attempt| println!("{attempt}"));
/// # Ok::<(), lanework::Error>(())
/// ```
#[must_use]
pub struct Auto<'a, T: Scalar> {
    borrowed: Box<dyn Borrowed<T> + 'a>,
    settings: Settings,
    null_space: Option<&'a NullSpace<T>>,
    stopping: Stopping<'a>,
    details: Details,
}

/// A matrix with what is kept for it. The trait hides whether it is on one device or on several ranks.
trait Borrowed<T: Scalar> {
    fn matrix(&self) -> &dyn fmt::Debug;

    fn forget(&mut self);

    fn solve(&mut self, job: Job<'_, '_, T>, count: usize, b: View<'_, T>, x: ViewMut<'_, T>) -> Result<Report>;
}

struct Borrowing<'a, T: Scalar, S: Subject<T>> {
    matrix: &'a S,
    kept: Kept<T, S>,
}

impl<T: Scalar, S: Subject<T>> Borrowed<T> for Borrowing<'_, T, S> {
    fn matrix(&self) -> &dyn fmt::Debug {
        self.matrix
    }

    fn forget(&mut self) {
        self.kept = Kept::default();
    }

    fn solve(&mut self, job: Job<'_, '_, T>, count: usize, b: View<'_, T>, x: ViewMut<'_, T>) -> Result<Report> {
        self.kept.solve(self.matrix, job, Columns::new(self.matrix, count, b, x)?)
    }
}

impl<'a, T: Scalar> Auto<'a, T> {
    /// A solver for systems with this matrix.
    pub fn new(matrix: &'a Csr<T>) -> Self {
        Self::of(matrix)
    }

    pub(crate) fn of(matrix: &'a impl Subject<T>) -> Self {
        let (settings, null_space, stopping, details) = Default::default();
        Self {
            borrowed: Box::new(Borrowing { matrix, kept: Kept::default() }),
            settings,
            null_space,
            stopping,
            details,
        }
    }

    /// Changes the settings, and forgets the choices that were made under the old ones.
    fn changed(mut self, change: impl FnOnce(Settings) -> Settings) -> Self {
        self.borrowed.forget();
        Self { settings: change(self.settings), ..self }
    }

    /// Replaces all options but the null space and the callback.
    pub fn settings(mut self, settings: Settings) -> Self {
        self.stopping = Stopping { on_progress: self.stopping.on_progress.take(), ..settings.stopping() };
        self.changed(|_| settings)
    }

    /// Fixes the method, so that only the preconditioner is chosen.
    pub fn method(self, method: Method) -> Self {
        self.changed(|settings| settings.method(method))
    }

    /// Fixes the preconditioner, so that only the method is chosen.
    pub fn preconditioning(self, preconditioning: Preconditioning) -> Self {
        self.changed(|settings| settings.preconditioner(preconditioning))
    }

    /// Whether corrections are found in single precision, as by [`DefectCorrection`](super::DefectCorrection). By default
    /// that is tried first on a device without native `f64`, unless the method or the preconditioner is fixed.
    pub fn mixed_precision(self, mixed: bool) -> Self {
        self.changed(|settings| settings.precision(if mixed { Precision::Mixed } else { Precision::Full }))
    }

    /// Sets how the matrix is stored for the iterations, beside the given one. The default is
    /// [`Format::Auto`](crate::sparse::Format::Auto).
    pub fn storage(self, storage: impl Into<Storage>) -> Self {
        self.changed(|settings| settings.storage(storage))
    }

    /// Sets the options of the direct solver, if it comes to that.
    pub fn direct_options(self, direct: DirectOptions) -> Self {
        self.changed(|settings| settings.direct(direct))
    }

    /// Sets the options of SPIKE, if it comes to that.
    pub fn spike_options(self, spike: SpikeOptions) -> Self {
        self.changed(|settings| settings.spike(spike))
    }

    stopping_methods!(stopping, null_space);

    /// Solves A x = b from the guess in `x`, and blocks until it is done.
    ///
    /// The report counts the iterations of all attempts, and a limit that was set applies to them together. If none
    /// converges, `x` holds the best iterate, and the error is [`NotConverged`](crate::Error::NotConverged) or, if the matrix's entries
    /// or its factors show that, [`Singular`](crate::Error::Singular).
    ///
    /// The callback is also called between attempts, but not while one is set up. A factorisation calls that of its
    /// [options](Self::direct_options), whose `Break` gives [`Cancelled`](crate::Error::Cancelled).
    pub fn solve<'v>(&mut self, b: impl Into<View<'v, T>>, x: impl Into<ViewMut<'v, T>>) -> Result<Report> {
        self.solve_columns(1, b, x)
    }

    /// The same for `count` right-hand sides that lie one after another in `b`, as their solutions do in `x`. The report
    /// is that of the worst.
    pub fn solve_columns<'v>(
        &mut self,
        count: usize,
        b: impl Into<View<'v, T>>,
        x: impl Into<ViewMut<'v, T>>,
    ) -> Result<Report> {
        let Self { borrowed, settings, null_space, stopping, details } = self;
        *details = Details::default();
        let job = Job { settings, null_space: *null_space, near_null_space: None, stopping, details };
        borrowed.solve(job, count, b.into(), x.into())
    }

    /// What the latest solve tried, in order.
    pub fn attempts(&self) -> &[Attempt] {
        &self.details.attempts
    }

    /// The same, with how each right-hand side ended and which attempt gave its x.
    pub fn details(&self) -> &Details {
        &self.details
    }
}

impl<T: Scalar> fmt::Debug for Auto<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Auto")
            .field("matrix", self.borrowed.matrix())
            .field("attempts", &self.attempts())
            .finish_non_exhaustive()
    }
}
