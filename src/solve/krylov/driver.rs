//! What all Krylov methods share: batching, stopping, progress and the check of the true residual.
//!
//! The device decides when a method stops, and its kernels do nothing from then on. So the host can
//! queue batches ahead and read the state back late, and the result doesn't depend on their sizes.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use super::options::{Options, Progress};
use super::state::{self, Cell, SHARED_CELLS, Snapshot};
use super::sums::Sums;
use crate::solve::{Report, Status};
use crate::{Array, Error, Gpu, Recorder, Result, Scalar, View, ViewMut, dense};

const LARGEST_BATCH: usize = 16;

/// Batches shrink to stay under this, far from the 2 s after which Windows resets a GPU.
const LONGEST_BATCH: Duration = Duration::from_millis(200);

/// The restarts in a row that may fail to halve the true residual.
const FRUITLESS_RESTARTS: usize = 3;

/// What a method works on.
pub(super) struct Iterate<'a, T: Scalar> {
    pub(super) x: ViewMut<'a, T>,
    /// (b − A x) / `scale`, whose norm starts near 1 so that its squares stay in range.
    pub(super) residual: Array<T>,
    /// A power of two.
    pub(super) scale: T::Real,
    /// The squared norm of `residual` at which the method claims convergence.
    pub(super) squared_target: T::Real,
    pub(super) state: Array<Cell>,
}

/// A Krylov method.
pub(super) trait Method<T: Scalar> {
    const NAME: &'static str;
    /// The cells of state that it keeps after the shared ones.
    const CELLS: usize;
    /// The iterations to queue at first. With 1, no more are queued until that has run, which suits a method
    /// whose preconditioner may be costly and nearly exact.
    const FIRST_BATCH: usize = 4;
    /// Whether a breakdown after some progress may be bad luck, which a fresh start gets past.
    const RESTARTS_AFTER_BREAKDOWN: bool = false;

    /// Records a fresh start from the true residual.
    fn start(&mut self, rec: &mut Recorder<'_>, iterate: &mut Iterate<'_, T>) -> Result<()>;

    /// Records one iteration, which leaves x and the state alone once the solve has stopped.
    fn iterate(&mut self, rec: &mut Recorder<'_>, iterate: &mut Iterate<'_, T>) -> Result<()>;

    /// Records bringing x up to date, for a method that gathers its steps elsewhere. The solve may have stopped.
    fn finish(&mut self, _rec: &mut Recorder<'_>, _iterate: &mut Iterate<'_, T>) -> Result<()> {
        Ok(())
    }
}

struct Driver<'s, 'a, T: Scalar> {
    options: &'s mut Options<'a, T>,
    rec: Recorder<'static>,
    b: View<'s, T>,
    iterate: Iterate<'s, T>,
    norm_sums: Sums<'a, T::Real>,
    /// ‖b‖ and ‖b − A x‖.
    norms: Array<T::Real>,
    iterations: usize,
}

/// `allocate` makes the method and its work vectors, unless the guess is good enough already.
pub(super) fn solve<'s, 'a, T: Scalar, M: Method<T>>(
    options: &'s mut Options<'a, T>,
    b: View<'s, T>,
    x: ViewMut<'s, T>,
    allocate: impl FnOnce(&Gpu, &Options<'a, T>) -> Result<M>,
) -> Result<Report> {
    options.check(M::NAME, b.len(), x.len())?;
    let gpu = b.gpu();
    x.check_apart_from(b, "the right-hand side and the solution vector")?;
    let (residual, state) = (gpu.zeros(b.len())?, gpu.zeros(SHARED_CELLS + M::CELLS)?);
    let one = real::<T>(1.0);
    let mut driver = Driver {
        rec: gpu.record(),
        b,
        iterate: Iterate { x, residual, scale: one, squared_target: one, state },
        norm_sums: Sums::for_norms(gpu, options.matrix)?,
        norms: gpu.zeros(2)?,
        iterations: 0,
        options,
    };
    let (status, relative_residual) = driver.run(allocate)?;
    let report = Report { method: M::NAME, status, iterations: driver.iterations, relative_residual };
    if status == Status::Converged { Ok(report) } else { Err(Error::NotConverged { report }) }
}

fn real<T: Scalar>(value: f64) -> T::Real {
    T::Real::from_parts(value, 0.0)
}

impl<'a, T: Scalar> Driver<'_, 'a, T> {
    /// Runs the method until the true residual meets the tolerance, restarting it when rounding has
    /// let its own residual drift. Returns the status and the relative residual of the x that is left.
    fn run<M: Method<T>>(
        &mut self,
        allocate: impl FnOnce(&Gpu, &Options<'a, T>) -> Result<M>,
    ) -> Result<(Status, f64)> {
        let gpu = self.b.gpu();
        self.norm_sums.norm(&mut self.rec, self.b, self.norms.slice_mut(..1)?)?;
        let [b_norm, mut residual] = self.true_residual()?;
        if b_norm == 0.0 {
            self.rec.fill(&mut self.iterate.x, T::ZERO)?;
            return self.rec.wait().map(|()| (Status::Converged, 0.0));
        }
        let target = self.options.tolerance * b_norm;
        if !(b_norm.is_finite() && residual.is_finite()) {
            return Ok((Status::NonFinite, f64::NAN));
        } else if residual <= target {
            return Ok((Status::Converged, residual / b_norm));
        }

        let mut method = allocate(gpu, self.options)?;
        let (mut best_x, mut best_residual) = (gpu.zeros(self.b.len())?, f64::INFINITY);
        let (mut aim, mut fruitless) = (target, 0);
        loop {
            if residual < best_residual {
                self.rec.copy(&self.iterate.x, &mut best_x)?;
                best_residual = residual;
            }
            self.rescale(residual, aim)?;
            method.start(&mut self.rec, &mut self.iterate)?;
            let earlier = self.iterations;
            let claimed = self.run_batches(&mut method, b_norm)?;
            method.finish(&mut self.rec, &mut self.iterate)?;
            [_, residual] = self.true_residual()?;
            fruitless = if residual < best_residual / 2.0 { 0 } else { fruitless + 1 };
            let may_restart = self.iterations > earlier && residual.is_finite() && fruitless < FRUITLESS_RESTARTS;
            let status = match claimed {
                _ if residual <= target => Status::Converged,
                Status::Converged if !residual.is_finite() => Status::NonFinite,
                Status::Converged if fruitless == FRUITLESS_RESTARTS => Status::Stagnated,
                Status::Converged => {
                    aim = target / 2.0;
                    continue;
                }
                Status::Breakdown if M::RESTARTS_AFTER_BREAKDOWN && may_restart => continue,
                other => other,
            };
            // An interrupted solve keeps its last iterate, whose error can be less even if its residual is not.
            let interrupted = matches!(status, Status::IterationLimit | Status::Cancelled);
            if !residual.is_finite() || (residual > best_residual && !interrupted) {
                self.rec.copy(&best_x, &mut self.iterate.x)?;
                self.rec.wait()?;
                residual = best_residual;
            }
            return Ok((status, residual / b_norm));
        }
    }

    /// Computes b − A x afresh, and waits for the norms of b and of that.
    fn true_residual(&mut self) -> Result<[f64; 2]> {
        let Iterate { x, residual, .. } = &mut self.iterate;
        self.options.matrix.apply(&mut self.rec, x.view(), residual.view_mut())?;
        dense::xpay(&mut self.rec, self.b, -T::ONE, &mut *residual)?;
        self.norm_sums.norm(&mut self.rec, residual.view(), self.norms.slice_mut(1..)?)?;
        let norms = self.rec.read(&self.norms)?;
        self.rec.flush()?;
        norms.wait().map(|norms| [norms[0].into(), norms[1].into()])
    }

    /// Brings the residual's norm near 1, exactly, and sets the state running towards the norm `aim`.
    fn rescale(&mut self, norm: f64, aim: f64) -> Result<()> {
        let (largest_exponent, epsilon) =
            if size_of::<T::Real>() == 4 { (126.0, f32::EPSILON.into()) } else { (1022.0, f64::EPSILON) };
        let scale = 2f64.powi(norm.log2().floor().clamp(-largest_exponent, largest_exponent) as i32);
        self.iterate.scale = real::<T>(scale);
        // Below this the method's residual says nothing of the true one, and it would end by underflowing.
        self.iterate.squared_target = real::<T>((aim / scale).max(epsilon / 16.0).powi(2));
        state::reset(&mut self.rec, &mut self.iterate.state)?;
        dense::scale(&mut self.rec, T::from_parts(1.0 / scale, 0.0), &mut self.iterate.residual)
    }

    /// Queues batches, one ahead of the state that has been read back, until there is a reason to stop.
    fn run_batches<M: Method<T>>(&mut self, method: &mut M, b_norm: f64) -> Result<Status> {
        let earlier = self.iterations;
        let mut unqueued = self.options.iteration_limit() - earlier;
        let mut in_flight = VecDeque::new();
        let (mut batch, mut cancelled, mut last_arrival) = (M::FIRST_BATCH, false, Instant::now());
        let mut depth = M::FIRST_BATCH.min(2);
        loop {
            while in_flight.len() < depth && unqueued > 0 && !cancelled {
                let count = batch.min(unqueued);
                (0..count).try_for_each(|_| method.iterate(&mut self.rec, &mut self.iterate))?;
                in_flight.push_back(self.rec.read(self.iterate.state.slice(..SHARED_CELLS)?)?);
                self.rec.flush()?;
                unqueued -= count;
            }
            let Some(oldest) = in_flight.pop_front() else {
                return Ok(if cancelled { Status::Cancelled } else { Status::IterationLimit });
            };
            let snapshot = Snapshot::decode::<T::Real>(&oldest.wait()?);
            (self.iterations, depth) = (earlier + snapshot.iterations, 2);
            if let Some(status) = snapshot.status {
                return Ok(status);
            }
            if let Some(callback) = self.options.on_progress.as_mut().filter(|_| !cancelled) {
                let relative_residual = snapshot.residual * self.iterate.scale.into() / b_norm;
                cancelled = callback(Progress { iterations: self.iterations, relative_residual }).is_break();
            }
            let took = std::mem::replace(&mut last_arrival, Instant::now()).elapsed();
            // The parts of a distributed system must queue the same batches, whatever their clocks say.
            if self.options.matrix.reducer().is_none() {
                if took > LONGEST_BATCH {
                    batch = batch.div_ceil(2);
                } else if took < LONGEST_BATCH / 4 {
                    batch = (batch * 2).min(LARGEST_BATCH);
                }
            }
        }
    }
}
