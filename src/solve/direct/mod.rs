//! A multifrontal sparse direct solver.
//!
//! The host orders the matrix and fixes every size (`analysis`). The device then eliminates dense fronts, a level of their tree
//! at a time (`factors`). Each front has one writer and adds its children in a fixed order, so the bits are the same on every run.
//! Rows are only exchanged within blocks of 32 pivots. A pivot that is still too small is perturbed, and `refinement` makes up for it.

mod analysis;
mod batches;
mod diagonal;
mod factors;
mod fronts;
mod host;
mod kernels;
mod layout;
mod measures;
mod merging;
mod options;
mod precision;
mod refinement;
mod retry;
mod scaled;
mod solving;
mod sweeps;
mod symmetry;
mod tasks;
mod tree;

use std::fmt;

pub use analysis::Analysis;
pub(crate) use kernels::KERNELS;
pub use measures::Inertia;
pub use options::{DirectOptions, DirectProgress, Factoring, FillOrder};

use super::Report;
use crate::operator::{check_square, check_vectors};
use crate::scalar::{epsilon, is_single};
use crate::solve::units::KnownUnits;
use crate::sparse::Csr;
use crate::{Error, Operator, Recorder, Result, Scalar, View, ViewMut};
use factors::Perturbation;
use host::HostMatrix;
use layout::Layout;
use scaled::{Form, ScaledFactors};
use symmetry::Symmetry;

/// The factors of a square sparse matrix, by Cholesky, LDLᵀ or LU.
///
/// [`solve`](Self::solve) refines and checks its result. As an [`Operator`] it is one unchecked solve, to precondition with.
///
/// ```
/// use lanework::{io::Triplets, solve::Direct, sparse::Csr};
///
/// let gpu = lanework::Gpu::open()?;
/// // [[0, 2], [2, 1]]
/// let a = Csr::new(&gpu, &Triplets::from_csr(2, &[0, 1, 3], &[1, 0, 1], &[2.0f64, 2.0, 1.0])?)?;
/// let mut factors = Direct::new(&a)?;
/// // Two right-hand sides, one after the other
/// let (b, mut x) = (gpu.upload(&[2.0, 3.0, 4.0, 2.0])?, gpu.zeros(4)?);
/// factors.solve(&b, &mut x)?;
/// assert_eq!(x.to_vec()?.iter().map(|x| x.round()).collect::<Vec<_>>(), [1.0, 1.0, 0.0, 2.0]);
/// assert_eq!(factors.inertia()?.negative, 1);
///
/// factors.refactor(&a.with_values(&gpu.upload(&[1.0, 1.0, 3.0])?)?)?;
/// assert_eq!(factors.log_determinant()?.0, -1.0);
/// # Ok::<(), lanework::Error>(())
/// ```
pub struct Direct<T: Scalar> {
    /// A copy, for the residuals.
    matrix: Csr<T>,
    units: KnownUnits,
    layout: Layout,
    options: DirectOptions,
    /// `None` after a factorisation has failed.
    factors: Option<ScaledFactors<T>>,
    in_single: bool,
    care: Care,
    /// Whether the analysis was of these very values.
    has_own_analysis: bool,
}

/// What the direct solver made in an [attempt](super::Attempt).
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct DirectReport {
    /// The kind, the order and the size of the factors.
    pub analysis: Analysis,
    /// The pivots that were too small, and were replaced.
    pub perturbed_pivots: usize,
}

/// How readily pivots are perturbed.
#[derive(Clone, Copy, PartialEq)]
enum Care {
    /// Only those that are hardly more than rounding errors.
    Usual,
    Cautious,
}

impl<T: Scalar> Direct<T> {
    /// Analyses and factors a matrix, and waits for that.
    pub fn new(matrix: &Csr<T>) -> Result<Self> {
        Self::with(matrix, DirectOptions::new())
    }

    /// The same with options.
    pub fn with(matrix: &Csr<T>, options: DirectOptions) -> Result<Self> {
        Self::with_own_analysis(matrix, &Self::analyse(matrix, &options)?, options)
    }

    pub(super) fn with_own_analysis(matrix: &Csr<T>, analysis: &Analysis, options: DirectOptions) -> Result<Self> {
        Ok(Self { has_own_analysis: true, ..Self::with_analysis_unchecked(matrix, analysis, options)? })
    }

    pub(super) fn analyse(matrix: &Csr<T>, options: &DirectOptions) -> Result<Analysis> {
        check_square("a direct solver", matrix.rows(), matrix.columns())?;
        Analysis::of(&HostMatrix::download(matrix)?, options, false)
    }

    /// Factors a matrix with the analysis of another, or of itself. The kind of factors and the order are those of the analysis.
    /// It is an error if the matrix lacks the symmetry that those factors need.
    pub fn with_analysis(matrix: &Csr<T>, analysis: &Analysis, options: DirectOptions) -> Result<Self> {
        Self::factored((matrix, Symmetry::Unknown), analysis, options, Care::Usual)
    }

    /// The same for a matrix that is known to have that symmetry.
    pub(super) fn with_analysis_unchecked(
        matrix: &Csr<T>,
        analysis: &Analysis,
        options: DirectOptions,
    ) -> Result<Self> {
        Self::factored((matrix, Symmetry::Known), analysis, options, Care::Usual)
    }

    fn factored(
        (matrix, symmetry): (&Csr<T>, Symmetry),
        analysis: &Analysis,
        options: DirectOptions,
        care: Care,
    ) -> Result<Self> {
        let gpu = matrix.gpu();
        check_size(matrix, analysis)?;
        let is_faster = precision::is_single_faster(gpu, analysis);
        let in_single = !is_single::<T>() && options.single_precision.unwrap_or(is_faster);
        gpu.check_fits_at_all(if in_single {
            analysis.factor_bytes::<T::Single>()
        } else {
            analysis.factor_bytes::<T>()
        })?;
        let (matrix, layout) = (matrix.with_values(matrix.values())?, Layout::new::<T>(gpu, analysis)?);
        let (units, factors) = Default::default();
        let mut this = Self { matrix, units, layout, options, factors, in_single, care, has_own_analysis: false };
        if !this.factor_if_symmetric(symmetry)? {
            return Err(analysis::lacks(if analysis.factoring().conjugates() { "Hermitian" } else { "symmetric" }));
        }
        Ok(this)
    }

    /// Factors new values with the same analysis, and waits for that. They stay on the device.
    /// Values that have lost the symmetry of the old ones are analysed afresh.
    ///
    /// If that fails or is cancelled, these are still the factors of the old values. Memory never holds both sets, so
    /// the old ones are then computed again before the error is returned.
    pub fn refactor(&mut self, matrix: &Csr<T>) -> Result<()> {
        let (in_single, has_own_analysis) = (self.in_single, self.has_own_analysis);
        // The values are copied last, when the factorisation has left room for them.
        let old_matrix = self.replace_matrix(matrix.shared())?;
        let outcome = self.factor_if_symmetric(Symmetry::Unknown).and_then(|is_factored| {
            if is_factored {
                self.matrix = matrix.with_values(matrix.values())?;
            } else {
                *self = Self::with(matrix, self.options.clone())?;
            }
            Ok(())
        });
        if outcome.is_err() {
            (self.matrix, self.in_single, self.has_own_analysis) = (old_matrix, in_single, has_own_analysis);
            let on_progress = std::mem::take(&mut self.options.on_progress);
            // This worked before. If the device has since been lost, the first error says so.
            _ = self.factor();
            self.options.on_progress = on_progress;
        }
        outcome
    }

    /// The same for a caller that has no use for the old factors. After an error there are none until a call succeeds.
    pub(super) fn overwrite_factors(&mut self, matrix: &Csr<T>) -> Result<()> {
        self.replace_matrix(matrix.with_values(matrix.values())?)?;
        self.factor()
    }

    /// Drops what was made from the old matrix, and returns that.
    fn replace_matrix(&mut self, matrix: Csr<T>) -> Result<Csr<T>> {
        check_size(&matrix, self.analysis())?;
        matrix.values().check_on(self.matrix.gpu(), "the matrix")?;
        (self.factors, self.units, self.has_own_analysis) = Default::default();
        Ok(std::mem::replace(&mut self.matrix, matrix))
    }

    fn factor(&mut self) -> Result<()> {
        self.factor_if_symmetric(Symmetry::Known).map(drop)
    }

    /// Gives false, and leaves no factors, if the matrix lacks the symmetry that they assume.
    fn factor_if_symmetric(&mut self, symmetry: Symmetry) -> Result<bool> {
        self.factors = None;
        let (rounding, is_cholesky) = (
            if self.in_single { epsilon::<f32>() } else { epsilon::<T>() },
            self.analysis().factoring() == Factoring::Cholesky,
        );
        let tiny = rounding.powf(match self.care {
            _ if is_cholesky => 1.0,
            Care::Usual => 0.8,
            Care::Cautious => 0.5,
        });
        let perturbation = Perturbation { tiny, substitute: self.analysis().0.missing_sign * rounding.sqrt() };
        let watcher = &self.options.on_progress;
        let factors =
            ScaledFactors::new((&self.matrix, symmetry), &self.layout, self.in_single, perturbation, watcher)?;
        let (counts, is_symmetric) = (factors.counts(), factors.has_assumed_symmetry);
        let not_positive = counts.last_not_positive.filter(|_| is_cholesky);
        if is_symmetric && counts.is_finite && not_positive.is_none() {
            self.factors = Some(factors);
            return Ok(true);
        }
        drop(factors);
        self.matrix.check_finite()?;
        if !is_symmetric {
            return Ok(false);
        }
        if self.in_single && self.options.single_precision.is_none() {
            self.in_single = false;
            return self.factor().map(|()| true);
        }
        match not_positive.and_then(|place| self.analysis().0.fronts.places.iter().position(|&own| own == place)) {
            Some(row) => Err(Error::NotPositiveDefinite { row }),
            None => {
                Err(Error::NonFinite { message: "the factors overflowed; the matrix is singular or nearly so".into() })
            }
        }
    }

    /// Factors again in full precision, unless that is in use or was ruled out. Returns whether it did.
    fn leave_single_precision(&mut self) -> Result<bool> {
        if !self.in_single || self.options.single_precision.is_some() {
            return Ok(false);
        }
        self.in_single = false;
        self.factor().map(|()| true)
    }

    fn factors(&self) -> Result<&ScaledFactors<T>> {
        self.factors
            .as_ref()
            .ok_or_else(|| Error::invalid("there are no factors, since the latest factorisation failed"))
    }

    /// The analysis that is in use. A solve that fails with one tries another.
    pub fn analysis(&self) -> &Analysis {
        &self.layout.analysis
    }

    /// Whether the factors are in a lower precision than the matrix.
    pub fn is_single_precision(&self) -> bool {
        self.in_single
    }

    /// The pivots that were too small, and were replaced.
    pub fn perturbed_pivots(&self) -> usize {
        self.factors.as_ref().map_or(0, |factors| factors.counts().perturbed)
    }

    pub(super) fn report(&self) -> DirectReport {
        DirectReport { analysis: self.analysis().clone(), perturbed_pivots: self.perturbed_pivots() }
    }

    /// Solves A x = b, and blocks until it is done. `b` may hold several vectors, one after another.
    ///
    /// Each x is refined, and must then pass the default test of an [iterative solver](super::Solver::tolerance). The report
    /// is that of the worst. A failure is [`Error::Singular`] or [`Error::NotConverged`], and may leave later vectors unsolved.
    pub fn solve<'v>(&mut self, b: impl Into<View<'v, T>>, x: impl Into<ViewMut<'v, T>>) -> Result<Report> {
        self.solve_form(Form::Plain, b.into(), x.into())
    }

    /// The same for Aᵀ x = b.
    pub fn solve_transposed<'v>(&mut self, b: impl Into<View<'v, T>>, x: impl Into<ViewMut<'v, T>>) -> Result<Report> {
        self.solve_form(Form::Transposed, b.into(), x.into())
    }

    /// The same for Aᴴ x = b.
    pub fn solve_adjoint<'v>(&mut self, b: impl Into<View<'v, T>>, x: impl Into<ViewMut<'v, T>>) -> Result<Report> {
        self.solve_form(Form::Adjoint, b.into(), x.into())
    }
}

fn check_size<T: Scalar>(matrix: &Csr<T>, analysis: &Analysis) -> Result<()> {
    let (rows, columns, analysed) = (matrix.rows(), matrix.columns(), analysis.rows());
    if (rows, columns) == (analysed, analysed) {
        return Ok(());
    }
    Err(Error::shape(format!("the matrix is {rows} x {columns}, but the analysis is for {analysed} x {analysed}")))
}

impl<T: Scalar> Operator<T> for Direct<T> {
    fn rows(&self) -> usize {
        self.matrix.rows()
    }

    fn columns(&self) -> usize {
        self.matrix.rows()
    }

    fn apply(&self, rec: &mut Recorder<'_>, x: View<'_, T>, y: ViewMut<'_, T>) -> Result<()> {
        check_vectors(self, x.len(), y.len())?;
        self.factors()?.solve(rec, &self.layout, Form::Plain, (x, y))
    }
}

impl<T: Scalar> fmt::Debug for Direct<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Direct<{}>[{:?}]", T::WGSL.name, self.analysis())
    }
}
