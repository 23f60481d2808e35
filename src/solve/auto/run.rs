//! Trying the plans in turn.

use std::time::Duration;

use web_time::Instant;

use super::plan::Plan;
use super::prepared::Prepared;
use super::{Attempt, Auto, Preconditioning, singular};
use crate::error::check_length;
use crate::solve::basis::in_any;
use crate::solve::krylov::{KnownUnits, Stopping, default_iteration_limit};
use crate::solve::{Method, Report, Status};
use crate::sparse::Format;
use crate::{Error, Result, Scalar, View, ViewMut};

/// How much longer the best plan is waited for when it gets a second turn.
const SECOND_PATIENCE: usize = 10;

/// As in `Spike::solver`.
const SPIKE_ITERATIONS: usize = 500;

/// Whether another plan could get past this error.
fn belongs_to_plan(error: &Error) -> bool {
    use Error::{Aliased, Backend, Cancelled, DeviceLost, FormatRefused, InvalidArgument, Shader, Shape, WrongDevice};
    let is_callers = matches!(
        error,
        Aliased { .. } | FormatRefused { .. } | InvalidArgument { .. } | Shape { .. } | WrongDevice { .. }
    );
    !is_callers && !matches!(error, Backend { .. } | Cancelled { .. } | DeviceLost { .. } | Shader { .. })
}

fn error_of(report: &Report) -> f64 {
    match report.normal_residual {
        Some(normal) => normal.min(report.relative_residual),
        None => report.scaled_residual.unwrap_or(report.relative_residual),
    }
}

impl<T: Scalar> Auto<'_, T> {
    fn reports(&self) -> impl Iterator<Item = &Report> {
        self.attempts.iter().flat_map(|attempt| &attempt.outcome)
    }

    fn iterations(&self) -> usize {
        self.reports().map(|report| report.iterations).sum()
    }

    pub(super) fn run(&mut self, b: View<'_, T>, mut x: ViewMut<'_, T>) -> Result<Report> {
        self.attempts.clear();
        self.stopping.tolerance::<T>()?;
        check_length("the right-hand side", b.len(), self.matrix.rows())?;
        check_length("the solution vector", x.len(), self.matrix.columns())?;
        x.check_apart_from(b, "the right-hand side and the solution vector")?;
        self.run_lightened(b, x.view_mut())?.map_or_else(|| self.run_plans(b, x), Ok)
    }

    pub(super) fn run_plans(&mut self, b: View<'_, T>, mut x: ViewMut<'_, T>) -> Result<Report> {
        let tolerance = self.stopping.tolerance::<T>()?;
        if self.plans.is_empty() {
            self.plans = self.make_plans()?;
        }
        let (matrix, must_match) = (self.matrix, !self.is_least_squares() && self.null_space.is_none());
        if must_match {
            singular::check_empty_rows(matrix, self.units()?, b, tolerance)?;
        }
        let (plans, rows, mut rec) = (self.plans.clone(), self.matrix.shape().0, self.matrix.gpu().record());
        // Each plan starts from the guess: a stalled iterate may be huge, which would limit the accuracy.
        let (mut guess, mut trial) = (rec.unwritten(x.len())?, rec.unwritten(x.len())?);
        rec.copy(&x, &mut guess)?;
        let (mut best, mut failure) = (None::<(Plan, Report)>, None);
        for turn in 0..=plans.len() {
            // When all have failed, the best goes on for longer if it was only slow.
            let (plan, patience, start) = match (plans.get(turn), &best) {
                (Some(&plan), _) => (plan, plan.patience(rows), guess.view()),
                (None, Some((plan, report))) if plans.len() > 1 && was_slow(*plan, report, rows) => {
                    (*plan, SECOND_PATIENCE * plan.patience(rows), x.view())
                }
                (None, _) => break,
            };
            // A set-up may be long, and an attempt that fails at once never calls the callback.
            let iterations = self.iterations();
            if let Some((_, report)) = &mut best
                && in_any(self.matrix.reducer(), self.stopping.cancels_at(iterations, report.relative_residual))?
            {
                (report.status, failure) = (Status::Cancelled, None);
                break;
            }
            rec.copy(start, &mut trial)?;
            rec.flush()?;
            let is_alone = plans.len() == 1 || plan.method.is(Method::LSQR);
            let report = match self.attempt(plan, (!is_alone).then_some(patience), (b, trial.view_mut())) {
                (Err(error), true) => {
                    // Only exact factors prove anything, and a declared null space makes that no news.
                    let is_proof = plan.is_exact && self.null_space.is_none();
                    failure = Some((error, is_proof));
                    continue;
                }
                (other, _) => other?,
            };
            let status = report.status;
            if status == Status::Converged || best.as_ref().is_none_or(|(_, least)| error_of(&report) < error_of(least))
            {
                rec.copy(&trial, &mut x)?;
                rec.wait()?;
                best = Some((plan, report));
            }
            let is_spent = self.stopping.max_iterations.is_some_and(|limit| self.iterations() >= limit);
            let has_bad_input = self.reports().any(|report| !report.history[0].is_finite());
            // What a fit's own factors cannot resolve, plain iterations would only overlook.
            let is_last_word = plan.method.is(Method::LSQR) && plan.is_exact && turn == 0;
            if matches!(status, Status::Converged | Status::Cancelled) || is_spent || has_bad_input || is_last_word {
                failure = None;
                best.iter_mut().for_each(|(_, report)| report.status = status);
                break;
            }
            if turn == 0 && must_match && self.method.is_none() && plan.method.needs_hermitian() {
                singular::check_balance(matrix, self.units()?, b, tolerance)?;
            }
        }
        match (best, failure) {
            (_, Some((singular @ Error::Singular { .. }, true))) => Err(singular),
            (Some((plan, report)), _) => self.conclude(plan, report),
            (None, failure) => Err(failure.expect("there is a plan").0),
        }
    }

    /// Makes one report of the best attempt's and the others'.
    fn conclude(&mut self, plan: Plan, mut report: Report) -> Result<Report> {
        if self.method.is_none() && plan.is_exact {
            report.method = plan.preconditioning.name();
        }
        let steps = self.reports().flat_map(|report| &report.history[1..]);
        report.history = self.reports().map(|report| &report.history[0]).take(1).chain(steps).copied().collect();
        report.iterations = self.iterations();
        let is_singular = self.reports().any(|report| report.status == Status::Singular);
        if is_singular && matches!(report.status, Status::Stagnated | Status::Breakdown | Status::Diverged) {
            report.status = Status::Singular;
        } else if report.status == Status::Converged {
            self.plans.sort_by_key(|&other| other != plan);
        }
        report.into_result()
    }

    /// Runs one plan and notes how it went. Not converging is no error, and an error comes with whether another plan may
    /// be tried.
    fn attempt(
        &mut self,
        plan: Plan,
        patience: Option<usize>,
        vectors: (View<'_, T>, ViewMut<'_, T>),
    ) -> (Result<Report>, bool) {
        let (start, earlier) = (Instant::now(), self.iterations());
        let kept = self.prepared.take().filter(|prepared| prepared.plan == plan);
        let prepared = kept.map_or_else(|| Prepared::new(self, plan), Ok);
        let Plan { method, preconditioning, mixed, is_exact } = plan;
        let (format, spike) =
            prepared.as_ref().map_or((Format::Auto, None), |built| (built.format, built.spike.clone()));
        let (setup_time, mut solve_time) = (start.elapsed(), Duration::ZERO);
        let (was_built, parts) = (prepared.is_ok(), self.matrix.reducer());
        let result = prepared.and_then(|prepared| {
            let (rows, columns) = self.matrix.shape();
            let is_spike = preconditioning == Preconditioning::Spike && is_exact;
            let own_limit = Some(if is_spike { SPIKE_ITERATIONS } else { default_iteration_limit(rows.max(columns)) });
            // Least squares need those of the adjoint too.
            let units = if method.is(Method::LSQR) { KnownUnits::default() } else { self.units.clone() };
            let stopping = self.stopping.after(earlier);
            let stopping = Stopping { max_iterations: stopping.max_iterations.or(own_limit), patience, ..stopping };
            let result = prepared.solve((self.matrix, self.null_space, units), stopping, vectors);
            let found = |report: Report| Report {
                dependent_columns: prepared.dependent_columns.max(report.dependent_columns),
                ..report
            };
            let result = result.map(found);
            (self.prepared, solve_time) = (Some(prepared), start.elapsed() - setup_time);
            match result {
                Err(Error::NotConverged { report }) => Ok(report),
                other => other,
            }
        });
        let outcome = result.as_ref().cloned().map_err(Error::to_string);
        self.attempts.push(Attempt {
            method,
            preconditioning,
            mixed_precision: mixed,
            format,
            outcome,
            spike,
            setup_time,
            solve_time,
        });
        let may_go_on = result.as_ref().is_err_and(|error| {
            // The parts of a distributed system are in step after a set-up that failed, but not after a solve that did.
            let may_go_on = parts.is_none() || !was_built;
            may_go_on && in_any(parts, !belongs_to_plan(error)).is_ok_and(|must_stop| !must_stop)
        });
        (result, may_go_on)
    }
}

/// Whether a plan was stopped at a review of its progress, after some.
fn was_slow(plan: Plan, report: &Report, rows: usize) -> bool {
    let was_reviewed = report.status == Status::Stagnated && report.iterations.is_multiple_of(plan.patience(rows));
    was_reviewed && !plan.is_exact && error_of(report) < report.history[0] / 2.0
}
