//! What all iterative methods share: the check of the true residual, restarts, and the best iterate.

use super::batches::{Batches, Show};
use super::engine::Correction;
use super::gauge::{Gauge, Goal, ROUNDING_UNITS, Reading};
use super::scaling::Scaling;
use super::stages::{Stage, Stages};
use super::stopping::Stopping;
use super::system::System;
use crate::error::check_length;
use crate::scalar::epsilon;
use crate::solve::units::Units;
use crate::solve::{Report, Status};
use crate::{Array, Recorder, Result, Scalar, View, ViewMut, dense};

/// The restarts in a row that may fail to halve the true residual.
const FRUITLESS_RESTARTS: usize = 3;

/// An x that rounding keeps from the tolerance is tested by solving for its residual to this fraction. It has
/// meaningful digits if that changes it by no more than the same fraction.
const TEST_FRACTION: f64 = 1e-3;

/// The largest relative residual that such an x may have.
const LARGEST_SETTLED_RESIDUAL: f64 = 1e-2;

/// A system, with what is known of it and wanted of it.
#[derive(Clone, Copy)]
pub(super) struct Problem<'s, T: Scalar> {
    pub(super) method: &'static str,
    pub(super) system: System<'s, T>,
    pub(super) units: Option<&'s Units>,
    pub(super) goal: Goal,
    pub(super) stages: Stages<'s>,
    pub(super) on_iterate: Option<&'s OnIterate<'s, T>>,
}

/// The caller's function that is shown each iterate.
pub(in crate::solve) type OnIterate<'a, T> = dyn Fn(View<'_, T>) -> Result<()> + 'a;

/// How a stage ended, with the reading of the x that it left.
#[derive(Clone, Copy)]
struct Ending {
    status: Status,
    reading: Reading,
}

struct Driver<'s, 'c, T: Scalar> {
    problem: Problem<'s, T>,
    stopping: &'s mut Stopping<'c>,
    rec: Recorder<'static>,
    gauge: Gauge<'s, T>,
    x: ViewMut<'s, T>,
    residual: Array<T>,
    history: Vec<f64>,
    /// Whether some step has been a null vector but for rounding.
    is_singular: bool,
}

pub(super) fn check_vectors<T: Scalar>(system: System<'_, T>, b: View<'_, T>, x: &ViewMut<'_, T>) -> Result<()> {
    check_length("the right-hand side", b.len(), system.matrix.rows())?;
    check_length("the solution vector", x.len(), system.matrix.columns())?;
    x.check_apart_from(b, "the right-hand side and the solution vector")
}

/// Solves from the guess in x. `allocate` makes the method and its work vectors for each stage. It is not called if
/// the guess is good enough. The report may have any status.
pub(super) async fn solve<'s, T: Scalar, C: Correction<T>>(
    problem: Problem<'s, T>,
    stopping: &mut Stopping<'_>,
    (b, x): (View<'_, T>, ViewMut<'_, T>),
    allocate: impl AsyncFnMut(&mut Recorder<'static>, Option<Scaling<'s>>) -> Result<C>,
) -> Result<Report> {
    let (tolerance, mut rec) = (stopping.tolerance::<T>()?, b.gpu().record());
    let mut residual = rec.unwritten(b.len())?;
    let gauge = Gauge::new(&mut rec, (problem.system, problem.units, problem.goal), b, &mut residual).await?;
    let mut driver = Driver { problem, stopping, rec, gauge, x, residual, history: Vec::new(), is_singular: false };
    let Ending { status, reading } = match driver.begin(b, tolerance).await? {
        (Some(status), reading) => Ending { status, reading },
        (None, reading) => driver.run_stages(problem.stages, reading, allocate).await?,
    };
    Ok(Report {
        scaled_residual: reading.scaled(),
        normal_residual: reading.normal,
        backward_error: reading.backward_error(),
        limited_by_rounding: status == Status::Converged && driver.verdict(reading, tolerance).is_none(),
        null_part: driver.gauge.null_part(),
        ..Report::new(problem.method, status, driver.history.len() - 1, reading.residual).with_history(driver.history)
    })
}

impl<T: Scalar> Driver<'_, '_, T> {
    async fn read(&mut self) -> Result<Reading> {
        self.gauge.read(&mut self.rec, self.x.view(), &mut self.residual).await
    }

    /// The absolute tolerance over ‖b‖.
    fn floor(&self) -> f64 {
        if self.stopping.absolute_tolerance > 0.0 {
            self.stopping.absolute_tolerance / self.gauge.b_norm()
        } else {
            0.0
        }
    }

    /// The end of a solve whose reading meets the relative `tolerance` or the absolute one.
    ///
    /// An x can be so large that b is lost in the rounding errors of A x. Its residual is then small only by chance.
    fn verdict(&self, reading: Reading, tolerance: f64) -> Option<Status> {
        let noise = reading.growth.filter(|_| self.problem.goal == Goal::Equations).unwrap_or(0.0) * epsilon::<T>();
        let is_chance = noise > LARGEST_SETTLED_RESIDUAL.max(tolerance).max(self.floor());
        let is_met = reading.error() <= tolerance || reading.residual < self.floor();
        is_met.then_some(if is_chance { Status::Singular } else { Status::Converged })
    }

    /// Reads the guess, and gives a status if there is no call for iterating.
    async fn begin(&mut self, b: View<'_, T>, tolerance: f64) -> Result<(Option<Status>, Reading)> {
        let Problem { system, units, goal, .. } = self.problem;
        system.project(&mut self.rec, self.x.view_mut())?;
        let mut reading = self.read().await?;
        if self.gauge.b_norm() == 0.0 {
            self.rec.fill(&mut self.x, T::ZERO)?;
            self.rec.wait_async().await?;
            let [normal, growth] = [reading.normal, reading.growth].map(|value| value.and(Some(0.0)));
            reading = Reading { residual: 0.0, weighted: [None; 2], normal, growth };
        }
        self.history.push(reading.residual);
        if !reading.residual.is_finite() {
            return Ok((Some(Status::NonFinite), Reading { residual: f64::NAN, ..reading }));
        } else if let verdict @ Some(_) = self.verdict(reading, tolerance) {
            return Ok((verdict, reading));
        }
        let Some(units) = units.filter(|_| goal == Goal::Equations && system.null_space.is_none()) else {
            return Ok((None, reading));
        };
        let unmatched = units.unmatched(&mut self.rec, b, system.reducer()).await? / self.gauge.b_norm();
        Ok(((unmatched > tolerance.max(epsilon::<T>()).max(self.floor())).then_some(Status::Singular), reading))
    }

    async fn run_stages<'s, C: Correction<T>>(
        &mut self,
        stages: Stages<'s>,
        reading: Reading,
        mut allocate: impl AsyncFnMut(&mut Recorder<'static>, Option<Scaling<'s>>) -> Result<C>,
    ) -> Result<Ending> {
        let (tolerance, limit) = (self.stopping.tolerance::<T>()?, self.stopping.iteration_limit(self.problem.system));
        if limit == 0 {
            return Ok(Ending { status: Status::IterationLimit, reading });
        }
        let (first, second) = stages.in_order(self.problem.units, self.gauge.natural_b_norm() / self.gauge.b_norm());
        // A plain stage that gets nowhere must leave the scaled one some iterations.
        let is_scaled_next = matches!(second, Some(Stage::Scaled(_)));
        let own_limit = if is_scaled_next && limit >= 500 { limit / 2 } else { limit };
        let method = allocate(&mut self.rec, first.scaling()).await?;
        let mut ending = self.run(method, first.scaling(), reading, own_limit).await?;
        let is_over = matches!(ending.status, Status::Converged | Status::Cancelled) || self.history.len() > limit;
        if let Some(second) = second
            && !is_over
            && (is_scaled_next || ending.reading.merit() <= tolerance)
        {
            let (reading, method) = (self.read().await?, allocate(&mut self.rec, second.scaling()).await?);
            ending = self.run(method, second.scaling(), reading, limit).await?;
        }
        if self.is_singular && matches!(ending.status, Status::Stagnated | Status::Breakdown | Status::Diverged) {
            ending.status = Status::Singular;
        }
        Ok(ending)
    }

    /// Runs the method until the true residual meets the tolerance, restarting it when rounding has let its own
    /// residual drift. `reading` is that of x and of the residual that is held.
    async fn run(
        &mut self,
        mut method: impl Correction<T>,
        scaling: Option<Scaling<'_>>,
        mut reading: Reading,
        limit: usize,
    ) -> Result<Ending> {
        let (tolerance, rounding) = (self.stopping.tolerance::<T>()?, ROUNDING_UNITS * epsilon::<T>());
        let (is_default, goal) = (self.stopping.tolerance.is_none(), self.problem.goal);
        // Only a method that sees all rows and columns alike can test an x.
        let may_settle = is_default && (scaling.is_some() || self.problem.stages.scaling().is_none());
        let is_preconditioned = self.problem.system.preconditioner.is_some();
        let ([mut best_x], mut best) = (self.problem.system.vectors(&mut self.rec)?, reading);
        let mut aim = if is_default && goal == Goal::LeastSquares { rounding } else { tolerance };
        let mut floor = self.floor();
        let (mut least_error, mut fruitless) = (reading.error(), 0);
        loop {
            if reading.merit() <= best.merit() {
                self.rec.copy(&self.x, &mut best_x)?;
                best = reading;
            }
            let is_test = may_settle && reading.is_backward_stable::<T>();
            // Far below the rounding errors of the residual there is nothing to gain.
            let worthwhile = reading.backward_error().map_or(0.0, |error| epsilon::<T>() / 16.0 / error);
            let reduction = (aim / reading.worst()).max(floor / reading.residual).max(worthwhile.min(TEST_FRACTION));
            let (earlier, reduction) =
                (self.history.len(), if is_test { reduction.min(TEST_FRACTION) } else { reduction });
            let (claimed, reached) = self.correct(&mut method, scaling, reading, reduction, limit).await?;

            reading = self.read().await?;
            if let Some(status) = self.verdict(reading, tolerance) {
                return Ok(Ending { status, reading });
            }
            let is_finite = reading.worst().is_finite();
            let step = self.gauge.distance(&mut self.rec, self.x.view(), best_x.view()).await?;
            let may_be_singular = goal == Goal::Equations && self.problem.system.null_space.is_none();
            self.is_singular |= may_be_singular && is_finite && best.natural() + reading.natural() < rounding * step;
            let has_gained = reading.error() < least_error / 2.0 || reading.merit() < best.merit() / 2.0;
            (least_error, fruitless) = (least_error.min(reading.error()), if has_gained { 0 } else { fruitless + 1 });
            let was_tested = is_test && (goal == Goal::LeastSquares || reached <= 2.0 * TEST_FRACTION);
            // The matrix's sizes alone can't show that the rows which a large plain residual lies in are rounding errors.
            let was_tested = was_tested && (is_preconditioned || reading.residual <= 1.0);
            let status = match claimed {
                Status::Converged | Status::Stagnated | Status::IterationLimit if !is_finite => Status::NonFinite,
                Status::Converged if was_tested && !has_gained && has_settled::<T>(reading, step) => {
                    return Ok(Ending { status: claimed, reading });
                }
                Status::Converged if fruitless < FRUITLESS_RESTARTS => {
                    (aim, floor) = (aim.min(tolerance / 2.0), self.floor() / 2.0);
                    continue;
                }
                Status::Converged if reading.is_least_within_rounding::<T>(tolerance) => {
                    return Ok(Ending { status: claimed, reading });
                }
                Status::Converged => Status::Stagnated,
                // A breakdown after some progress may be bad luck, which a fresh start gets past.
                Status::Breakdown if self.history.len() > earlier && is_finite && fruitless < FRUITLESS_RESTARTS => {
                    continue;
                }
                other => other,
            };
            // An interrupted solve keeps its last iterate, whose error can be less even if its residual is not.
            let interrupted = matches!(status, Status::IterationLimit | Status::Cancelled);
            if !is_finite || (reading.merit() > best.merit() && !interrupted) {
                self.rec.copy(&best_x, &mut self.x)?;
                self.rec.wait_async().await?;
                reading = best;
            }
            return Ok(Ending { status, reading });
        }
    }

    /// Runs the method from the true residual, which is to fall by the factor `reduction`, and brings x up to date.
    /// Returns what the method claims, and the factor by which its own residual fell.
    async fn correct(
        &mut self,
        method: &mut impl Correction<T>,
        scaling: Option<Scaling<'_>>,
        reading: Reading,
        reduction: f64,
        limit: usize,
    ) -> Result<(Status, f64)> {
        let Self { problem: Problem { system, on_iterate, .. }, stopping, rec, gauge, x, residual, history, .. } = self;
        let (left, right) = scaling.map_or((None, None), |scaling| (scaling.left, scaling.right));
        let (start, b_norm) = if left.is_some() {
            (reading.natural(), gauge.natural_b_norm())
        } else {
            (reading.residual, gauge.b_norm())
        };
        if let Some(left) = left {
            left.scale(rec, residual.view_mut())?;
        }
        let mut change = right.map(|_| rec.filled(T::ZERO, x.len())).transpose()?;
        let before = on_iterate.and(right).map(|_| rec.copied(x.view())).transpose()?;
        let mut target = change.as_mut().map_or_else(|| x.view_mut(), Array::view_mut);

        method.start(rec, residual, start * b_norm, reduction)?;
        let show = |rec: &mut Recorder<'_>, mut iterate: Array<T>| {
            if let Some((right, before)) = right.zip(before.as_ref()) {
                right.scale(rec, iterate.view_mut())?;
                dense::axpy(rec, T::ONE, before, &mut iterate)?;
            }
            system.project(rec, iterate.view_mut())?;
            rec.flush()?;
            on_iterate.map_or(Ok(()), |callback| callback(iterate.view()))
        };
        let (aim, show) = (start * reduction, on_iterate.map(|_| &show as &Show<'_, T>));
        let batches = Batches { stopping, history, limit, aim, b_norm, reducer: system.reducer(), show };
        let claimed = batches.run(rec, method, target.view_mut(), residual).await?;
        method.finish(rec, target, residual)?;
        if let Some((right, change)) = right.zip(change.as_mut()) {
            right.scale(rec, change.view_mut())?;
            dense::axpy(rec, T::ONE, &*change, x.view_mut())?;
        }
        system.project(rec, x.view_mut())?;
        Ok((claimed, history[history.len() - 1] / start))
    }
}

/// Whether an x that has just moved by `step` is as good as rounding allows, and has meaningful digits.
fn has_settled<T: Scalar>(reading: Reading, step: f64) -> bool {
    let is_near = reading.normal.is_some() || reading.natural() <= LARGEST_SETTLED_RESIDUAL;
    reading.is_backward_stable::<T>() && is_near && reading.growth.is_some_and(|size| step <= TEST_FRACTION * size)
}
