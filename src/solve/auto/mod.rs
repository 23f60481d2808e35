//! Choosing a format, a method and a preconditioner from the matrix, and falling back when they fail.

mod attempt;
mod dense;
mod fit;
mod plan;
mod preconditioning;
mod prepared;
mod run;
mod singular;
mod stiff;
mod subject;
mod survey;

use std::fmt;

pub use attempt::Attempt;
pub use preconditioning::Preconditioning;

use super::basis::in_any;
use super::krylov::{KnownUnits, Stopping, System, stopping_methods};
use super::units::Units;
use super::{Method, NullSpace, Report, SpikeOptions};
use crate::gpu::block_on;
use crate::scalar::is_single;
use crate::sparse::{Csr, Format, Storage};
use crate::{Error, Result, Scalar, View, ViewMut};
use plan::Plan;
use prepared::Prepared;
pub(crate) use subject::{Operators, Request, Scaled, Subject, largest_entry, scale_for, scaled_and_rounded};
pub(crate) use survey::Survey;

/// A solver that picks the format, the method and the preconditioner from the matrix.
///
/// When those stall or fail it tries others, and [`Spike`](super::Spike) in the end. A matrix that is not square is
/// solved in the sense of least squares. What worked is kept for the next right-hand side.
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
    matrix: &'a dyn Subject<T>,
    null_space: Option<&'a NullSpace<T>>,
    stopping: Stopping<'a>,
    method: Option<Method>,
    preconditioning: Option<Preconditioning>,
    mixed: Option<bool>,
    storage: Storage,
    spike: SpikeOptions,
    /// The plans, once a solve has made them. The one that last worked comes first.
    plans: Vec<Plan>,
    /// The operators of the latest attempt.
    prepared: Option<Prepared<T>>,
    attempts: Vec<Attempt>,
    units: KnownUnits,
}

impl<'a, T: Scalar> Auto<'a, T> {
    /// A solver for systems with this matrix.
    pub fn new(matrix: &'a Csr<T>) -> Self {
        Self::of(matrix)
    }

    pub(crate) fn of(matrix: &'a dyn Subject<T>) -> Self {
        let (null_space, stopping, method, preconditioning, mixed, spike, plans, prepared, attempts, units) =
            Default::default();
        let storage = Storage::new(Format::Auto);
        Self {
            matrix,
            null_space,
            stopping,
            method,
            preconditioning,
            mixed,
            storage,
            spike,
            plans,
            prepared,
            attempts,
            units,
        }
    }

    /// Forgets the choices that were made under other options.
    fn afresh(self) -> Self {
        Self { plans: Vec::new(), prepared: None, ..self }
    }

    /// Fixes the method, so that only the preconditioner is chosen.
    pub fn method(self, method: Method) -> Self {
        Self { method: Some(method), ..self.afresh() }
    }

    /// Fixes the preconditioner, so that only the method is chosen.
    pub fn preconditioning(self, preconditioning: Preconditioning) -> Self {
        Self { preconditioning: Some(preconditioning), ..self.afresh() }
    }

    /// Whether corrections are found in single precision, as by [`DefectCorrection`](super::DefectCorrection). By default
    /// that is tried first on a device without native `f64`, unless the method or the preconditioner is fixed.
    pub fn mixed_precision(self, mixed: bool) -> Self {
        Self { mixed: Some(mixed), ..self.afresh() }
    }

    /// Sets how the matrix is stored for the iterations, beside the given one. The default is [`Format::Auto`].
    pub fn storage(self, storage: impl Into<Storage>) -> Self {
        Self { storage: storage.into(), ..self.afresh() }
    }

    /// Sets the options of SPIKE, if it comes to that.
    pub fn spike_options(self, spike: SpikeOptions) -> Self {
        Self { spike, ..self.afresh() }
    }

    stopping_methods!(stopping, null_space);

    /// Solves A x = b from the guess in `x`, and blocks until it is done.
    ///
    /// The report counts the iterations of all attempts, and a limit that was set applies to them together. If none
    /// converges, `x` holds the best iterate, and the error is [`Error::NotConverged`] or, if the matrix's entries
    /// or its factors show that, [`Error::Singular`].
    ///
    /// The callback is also called between attempts, but not while one is set up. SPIKE's set-up calls that of its
    /// [options](Self::spike_options), whose `Break` gives [`Error::Cancelled`].
    pub fn solve<'v>(&mut self, b: impl Into<View<'v, T>>, x: impl Into<ViewMut<'v, T>>) -> Result<Report> {
        self.run(b.into(), x.into())
    }

    /// What the latest solve tried, in order.
    pub fn attempts(&self) -> &[Attempt] {
        &self.attempts
    }

    fn is_least_squares(&self) -> bool {
        let (rows, columns) = self.matrix.shape();
        self.method.map_or(rows != columns, |method| method.is(Method::LSQR))
    }

    /// Waits for the units of the matrix, the first time.
    fn units(&mut self) -> Result<&Units> {
        let units = block_on(self.units.of(self.matrix.gpu(), System::new(self.matrix), false))?;
        Ok(units.expect("the matrix is stored"))
    }

    fn has_uneven_rows(&mut self) -> Result<bool> {
        Ok(self.units()?.rows.spread() > 8)
    }

    fn make_plans(&mut self) -> Result<Vec<Plan>> {
        let (matrix, is_least_squares) = (self.matrix, self.is_least_squares());
        let ((rows, columns), parts) = (matrix.shape(), matrix.reducer());
        if is_least_squares && self.mixed == Some(true) {
            return Err(Error::invalid("mixed precision cannot solve least-squares problems; use one precision"));
        }
        let pairs = if is_least_squares {
            let may_factor = self.method.is_none() && parts.is_none();
            plan::for_least_squares((rows, columns), (may_factor, self.has_uneven_rows()?), self.preconditioning)
        } else {
            self.method.map_or(Ok(()), |method| method.check_square(rows, columns))?;
            plan::for_square(matrix.survey(self.units()?)?, rows, (self.method, self.preconditioning))
        };
        let mixed = self.mixed == Some(true) && !is_single::<T>();
        let plan = |(method, preconditioning): (_, Preconditioning)| Plan {
            method,
            preconditioning,
            mixed,
            is_exact: preconditioning.is_factorisation() && parts.is_none(),
        };
        let mut plans: Vec<_> = pairs.into_iter().map(plan).collect();
        let lacks_f64 = in_any(parts, !self.matrix.gpu().capabilities().native_f64)?;
        let is_free = self.mixed.is_none() && self.method.is_none() && self.preconditioning.is_none();
        if is_free && !is_least_squares && !is_single::<T>() && lacks_f64 {
            plans.insert(0, Plan { mixed: true, ..plans[0] });
        }
        Ok(plans)
    }
}

impl<T: Scalar> fmt::Debug for Auto<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Auto").field("matrix", &self.matrix).field("attempts", &self.attempts).finish_non_exhaustive()
    }
}
