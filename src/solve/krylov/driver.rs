//! What all iterative methods share: the check of the true residual, restarts, and the best iterate.

use super::batches::Batches;
use super::engine::Correction;
use super::gauge::{Gauge, Reading};
use super::stopping::Stopping;
use super::system::System;
use crate::error::check_length;
use crate::solve::{Report, Status};
use crate::{Array, Recorder, Result, Scalar, View, ViewMut};

/// The restarts in a row that may fail to halve the true residual.
const FRUITLESS_RESTARTS: usize = 3;

struct Driver<'s, T: Scalar> {
    system: System<'s, T>,
    rec: Recorder<'static>,
    gauge: Gauge<'s, T>,
    x: ViewMut<'s, T>,
    residual: Array<T>,
    history: Vec<f64>,
}

/// `allocate` makes the method and its work vectors. It is not called if the guess is good enough.
pub(super) async fn solve<T: Scalar, C: Correction<T>>(
    method: &'static str,
    system: System<'_, T>,
    stopping: &mut Stopping<'_>,
    (b, x): (View<'_, T>, ViewMut<'_, T>),
    allocate: impl AsyncFnOnce(&mut Recorder<'_>) -> Result<C>,
) -> Result<Report> {
    check_length("the right-hand side", b.len(), system.matrix.rows())?;
    check_length("the solution vector", x.len(), system.matrix.columns())?;
    x.check_apart_from(b, "the right-hand side and the solution vector")?;
    let mut rec = b.gpu().record();
    let mut residual = rec.unwritten(b.len())?;
    let gauge = Gauge::new(&mut rec, system, b, &mut residual).await?;
    let mut driver = Driver { system, rec, gauge, x, residual, history: Vec::new() };
    let (status, reading) = driver.run(stopping, allocate).await?;
    let report = Report::new(method, status, driver.history.len() - 1, reading.residual);
    let (normal_residual, null_part) = (reading.normal, driver.gauge.null_part());
    Report { normal_residual, null_part, history: driver.history, ..report }.into_result()
}

impl<T: Scalar> Driver<'_, T> {
    async fn read(&mut self) -> Result<Reading> {
        self.gauge.read(&mut self.rec, self.x.view(), &mut self.residual).await
    }

    /// Runs the method until the true residual meets the tolerance, restarting it when rounding has
    /// let its own residual drift. Returns the status and the reading of the x that is left.
    async fn run<C: Correction<T>>(
        &mut self,
        stopping: &mut Stopping<'_>,
        allocate: impl AsyncFnOnce(&mut Recorder<'_>) -> Result<C>,
    ) -> Result<(Status, Reading)> {
        let (tolerance, limit) = (stopping.tolerance::<T>()?, stopping.iteration_limit(self.system));
        self.system.project(&mut self.rec, self.x.view_mut())?;
        let mut reading = self.read().await?;
        let b_norm = self.gauge.b_norm;
        if b_norm == 0.0 {
            self.rec.fill(&mut self.x, T::ZERO)?;
            self.rec.wait_async().await?;
            reading = Reading { residual: 0.0, normal: reading.normal.and(Some(0.0)) };
        }
        self.history.push(reading.residual);
        if !reading.residual.is_finite() {
            return Ok((Status::NonFinite, Reading { residual: f64::NAN, ..reading }));
        } else if reading.error() <= tolerance {
            return Ok((Status::Converged, reading));
        }

        let mut method = allocate(&mut self.rec).await?;
        let ([mut best_x], mut best) = (self.system.vectors(&mut self.rec)?, reading);
        let (mut aim, mut fruitless) = (tolerance, 0);
        loop {
            if reading.error() <= best.error() {
                self.rec.copy(&self.x, &mut best_x)?;
                best = reading;
            }
            let Self { system, rec, x, residual, history, .. } = self;
            method.start(rec, residual, reading.residual * b_norm, aim / reading.residual)?;
            let (earlier, parts) = (history.len(), system.parts());
            let batches = Batches { stopping, history, limit, aim, b_norm, parts };
            let claimed = batches.run(rec, &mut method, x.view_mut(), residual).await?;
            method.finish(rec, x.view_mut(), residual)?;
            system.project(rec, x.view_mut())?;

            reading = self.read().await?;
            let is_finite = reading.residual.is_finite();
            fruitless = if reading.error() < best.error() / 2.0 { 0 } else { fruitless + 1 };
            let status = match claimed {
                _ if reading.error() <= tolerance => Status::Converged,
                Status::Converged | Status::Stagnated | Status::IterationLimit if !is_finite => Status::NonFinite,
                Status::Converged if fruitless < FRUITLESS_RESTARTS => {
                    aim = tolerance / 2.0;
                    continue;
                }
                Status::Converged if reading.is_least_within_rounding::<T>(tolerance) => return Ok((claimed, reading)),
                Status::Converged => Status::Stagnated,
                // A breakdown after some progress may be bad luck, which a fresh start gets past.
                Status::Breakdown if self.history.len() > earlier && is_finite && fruitless < FRUITLESS_RESTARTS => {
                    continue;
                }
                other => other,
            };
            // An interrupted solve keeps its last iterate, whose error can be less even if its residual is not.
            let interrupted = matches!(status, Status::IterationLimit | Status::Cancelled);
            if !is_finite || (reading.error() > best.error() && !interrupted) {
                self.rec.copy(&best_x, &mut self.x)?;
                self.rec.wait_async().await?;
                reading = best;
            }
            return Ok((status, reading));
        }
    }
}
