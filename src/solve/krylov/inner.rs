//! A solver as a preconditioner.

use std::cell::RefCell;
use std::fmt;

use super::engine::{Correction, Engine};
use super::solver::Solver;
use super::system::System;
use crate::operator::check_vectors;
use crate::{Array, Error, Gpu, Operator, Recorder, Result, Scalar, View, ViewMut};

const DEFAULT_ITERATIONS: usize = 5;
const MOST_ITERATIONS: u64 = 10_000;

/// A solver as an [`Operator`]: it records `max_iterations` iterations from a guess of zero, and never waits.
///
/// The default is 5 iterations, and the most is 10,000. If the solver was given a `tolerance`, the iterations after its
/// own residual has met that change nothing, and nor do those after a breakdown.
///
/// A Krylov method is not a linear operator, so it needs [`Fgmres`](super::Fgmres) or
/// [`FlexibleCg`](super::FlexibleCg) outside. Chebyshev and fixed-point iteration are linear. It borrows its matrix, so
/// make it again for new values, which reuses the memory.
///
/// ```
/// use lanework::solve::{Cg, Fgmres};
/// use lanework::sparse::{Csr, Stencil};
///
/// let gpu = lanework::Gpu::open()?;
/// let a = Csr::<f32>::new(&gpu, &Stencil::Poisson2d.triplets(8)?)?;
/// let (b, mut x) = (gpu.upload(&[1.0; 64])?, gpu.zeros(64)?);
/// let inner = Cg::new(&a).max_iterations(8).into_preconditioner(&gpu)?;
/// assert!(Fgmres::new(&a).precondition(&inner).solve(&b, &mut x)?.iterations <= 3);
/// # Ok::<(), lanework::Error>(())
/// ```
pub struct InnerSolver<'a, T: Scalar> {
    system: System<'a, T>,
    /// With room for the residual.
    engine: RefCell<(Engine<'a, T>, Array<T>)>,
    iterations: usize,
    tolerance: f64,
}

impl<'a, T: Scalar> InnerSolver<'a, T> {
    pub(super) async fn new(gpu: &Gpu, solver: &Solver<'a, T>) -> Result<Self> {
        let Solver { method, system, ref stopping, .. } = *solver;
        method.check(system)?;
        let tolerance = stopping.tolerance.map_or(Ok(0.0), |_| stopping.tolerance::<T>())?;
        let iterations = stopping.max_iterations.unwrap_or(DEFAULT_ITERATIONS);
        if !(1..=MOST_ITERATIONS).contains(&(iterations as u64)) {
            let message = format!("an inner solver takes from 1 to {MOST_ITERATIONS} iterations, not {iterations}");
            return Err(Error::invalid(message));
        }
        let mut rec = gpu.record();
        let engine = (method.engine(&mut rec, system, tolerance).await?, rec.unwritten(system.matrix.rows())?);
        rec.submit()?;
        Ok(Self { system, engine: RefCell::new(engine), iterations, tolerance })
    }
}

impl<T: Scalar> Operator<T> for InnerSolver<'_, T> {
    fn rows(&self) -> usize {
        self.system.matrix.columns()
    }

    fn columns(&self) -> usize {
        self.system.matrix.rows()
    }

    fn apply(&self, rec: &mut Recorder<'_>, x: View<'_, T>, mut y: ViewMut<'_, T>) -> Result<()> {
        check_vectors(self, x.len(), y.len())?;
        let (engine, residual) = &mut *self.engine.borrow_mut();
        rec.copy(x, &mut *residual)?;
        rec.fill(&mut y, T::ZERO)?;
        self.system.project_residual(rec, residual.view_mut())?;
        engine.begin(rec, residual, self.tolerance)?;
        (0..self.iterations).try_for_each(|_| engine.iterate(rec, y.view_mut(), residual))?;
        engine.finish(rec, y, residual)
    }
}

impl<T: Scalar> fmt::Debug for InnerSolver<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("InnerSolver").field("iterations", &self.iterations).finish_non_exhaustive()
    }
}
