//! Mixed-precision defect correction: the driver's restarts, with the method in single precision.

use std::fmt;

use super::driver::{self, Problem};
use super::engine::{Correction, Engine};
use super::gauge::Goal;
use super::scaling::{Scaling, Spare};
use super::solver::Solver;
use super::stages::Stages;
use super::state::{Cell, Snapshot};
use super::stopping::{Stopping, stopping_methods};
use super::system::System;
use crate::error::check_length;
use crate::gpu::block_on;
use crate::solve::Report;
use crate::solve::units::KnownUnits;
use crate::{Array, Error, Operator, Recorder, Result, Scalar, View, ViewMut, dense};

/// Mixed-precision defect correction: residuals in full precision, and corrections by a solver in single precision.
///
/// A correction ends at the inner solver's tolerance or its limit. The iterations that are counted and limited here are
/// those of all corrections together. It converges while the condition number is well under 10⁷, and often beyond.
/// The entries of the matrix must be in the range of `f32`.
///
/// ```
/// use lanework::solve::{Cg, DefectCorrection};
/// use lanework::sparse::{Csr, Stencil};
///
/// let gpu = lanework::Gpu::open()?;
/// let a = Csr::<f64>::new(&gpu, &Stencil::Poisson2d.triplets(8)?)?;
/// let (b, mut x) = (gpu.upload(&[1.0; 64])?, gpu.zeros(64)?);
/// let report = DefectCorrection::new(&a, Cg::new(&a.rounded::<f32>()?)).tolerance(1e-13).solve(&b, &mut x)?;
/// assert!(report.relative_residual <= 1e-13);
/// # Ok::<(), lanework::Error>(())
/// ```
#[must_use]
pub struct DefectCorrection<'a, T: Scalar> {
    pub(in crate::solve) system: System<'a, T>,
    pub(in crate::solve) stopping: Stopping<'a>,
    inner: Solver<'a, T::Single>,
    /// What the matrix was multiplied by to bring it into the inner solver's range.
    pub(in crate::solve) inner_scale: f64,
    pub(in crate::solve) units: KnownUnits,
}

impl<'a, T: Scalar> DefectCorrection<'a, T> {
    /// A solver for systems with this matrix, from one for the same matrix in single precision.
    pub fn new(matrix: &'a dyn Operator<T>, inner: impl Into<Solver<'a, T::Single>>) -> Self {
        let (stopping, units) = Default::default();
        Self { system: System::new(matrix), stopping, inner: inner.into(), inner_scale: 1.0, units }
    }

    stopping_methods!(stopping, system.null_space);

    /// Solves A x = b from the guess in `x`, as [`Solver::solve`] does. The report names the inner method.
    pub fn solve<'v>(&mut self, b: impl Into<View<'v, T>>, x: impl Into<ViewMut<'v, T>>) -> Result<Report> {
        block_on(self.solve_async(b, x))
    }

    /// [`solve`](Self::solve) for [a browser](crate#in-a-browser).
    pub async fn solve_async<'v>(&mut self, b: impl Into<View<'v, T>>, x: impl Into<ViewMut<'v, T>>) -> Result<Report> {
        self.solve_views(b.into(), x.into()).await
    }

    async fn solve_views(&mut self, b: View<'_, T>, x: ViewMut<'_, T>) -> Result<Report> {
        let Self { system, ref mut stopping, ref inner, inner_scale, ref mut units } = *self;
        if inner.system.adjoint.is_some() {
            return Err(Error::invalid("defect correction cannot solve least-squares problems; use one precision"));
        }
        system.check("defect correction")?;
        inner.method.check(inner.system)?;
        check_length("a vector of the inner solver", inner.system.matrix.rows(), system.matrix.rows())?;
        let rounded = system.null_space.map(|space| space.rounded(b.gpu())).transpose()?;
        let single = System { null_space: inner.system.null_space.or(rounded.as_ref()), ..inner.system };
        let tolerance = inner.stopping.tolerance::<T::Single>()?;
        let most_iterations = inner.stopping.max_iterations.unwrap_or(usize::MAX);
        driver::check_vectors(system, b, &x)?;
        let (units, spare) = (units.of(b.gpu(), system, false).await?, Spare::default());
        let scaling = units.and_then(|units| Scaling::of_equations(units, inner.method, &spare));
        let stages = Stages::of_equations(scaling, units, single.preconditioner.is_some());
        let problem =
            Problem { method: inner.method.name(), system, units, goal: Goal::Equations, stages, on_iterate: None };
        let report = driver::solve(problem, stopping, (b, x), async |rec, scaling| {
            let scaling = scaling.map(|scaling| scaling.for_matrix_times_two_to(inner_scale.log2().round() as i32));
            let inner_scale = if scaling.is_some() { 1.0 } else { inner_scale };
            let (engine, [change, residual]) =
                (inner.method.engine(rec, System { scaling, ..single }, tolerance).await?, single.vectors(rec)?);
            Ok(InSingle::<T> { engine, change, residual, unit: 1.0, inner_scale, tolerance, most_iterations })
        });
        report.await?.into_result()
    }
}

impl<T: Scalar> fmt::Debug for DefectCorrection<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("DefectCorrection").field("inner", &self.inner).finish_non_exhaustive()
    }
}

struct InSingle<'a, T: Scalar> {
    engine: Engine<'a, T::Single>,
    change: Array<T::Single>,
    /// The true residual over `unit`, a power of two that brings it into range.
    residual: Array<T::Single>,
    unit: f64,
    inner_scale: f64,
    tolerance: f64,
    most_iterations: usize,
}

impl<T: Scalar> Correction<T> for InSingle<'_, T> {
    fn start(&mut self, rec: &mut Recorder<'_>, r: &mut Array<T>, norm: f64, reduction: f64) -> Result<()> {
        self.unit = norm.log2().floor().clamp(-1022.0, 1022.0).exp2();
        dense::scale(rec, T::from_parts(self.unit.recip(), 0.0), &mut *r)?;
        rec.change_precision(r.view(), self.residual.view_mut())?;
        rec.fill(&mut self.change, T::Single::from_parts(0.0, 0.0))?;
        self.engine.begin(rec, &mut self.residual, reduction.max(self.tolerance))
    }

    fn iterate(&mut self, rec: &mut Recorder<'_>, _: ViewMut<'_, T>, _: &mut Array<T>) -> Result<()> {
        self.engine.iterate(rec, self.change.view_mut(), &mut self.residual)
    }

    fn finish(&mut self, rec: &mut Recorder<'_>, x: ViewMut<'_, T>, r: &mut Array<T>) -> Result<()> {
        self.engine.finish(rec, self.change.view_mut(), &mut self.residual)?;
        rec.change_precision(self.change.view(), r.view_mut())?;
        dense::axpy(rec, T::from_parts(self.unit * self.inner_scale, 0.0), &*r, x)
    }

    fn state(&self) -> View<'_, Cell> {
        self.engine.state()
    }

    fn decode(&self, cells: &[Cell]) -> Snapshot {
        Snapshot::decode::<f32>(cells, self.unit)
    }

    fn first_batch(&self) -> usize {
        self.engine.first_batch()
    }

    fn most_iterations(&self) -> usize {
        self.most_iterations
    }
}
