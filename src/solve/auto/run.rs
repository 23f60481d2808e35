//! Trying the plans in turn.
//!
//! The columns are settled in order. Each attempt is offered all that are left, so a plan that works takes them in one call.

use super::columns::Columns;
use super::details::error_of;
use super::plan::Plan;
use super::prepared::Limits;
use super::queue::{PacedPlan, Queue};
use super::race::Race;
use super::search::Search;
use super::subject::Subject;
use super::turn::{Findings, Turn};
use super::{ColumnReport, singular};
use crate::solve::distributed::in_any;
use crate::solve::{Algorithm, Analysis, Direct, Method, Report, Status};
use crate::{Error, Result, Scalar, ViewMut};

/// How much longer the best plan is waited for when it gets a second turn.
const SECOND_PATIENCE: usize = 10;

/// The attempt whose iterate x holds.
struct Best {
    plan: Plan,
    attempt: usize,
    report: Report,
}

/// Why a plan could not be run.
struct Failure {
    error: Error,
    /// Whether exact factors showed the matrix to be singular, which no other plan's error should hide.
    proves_singular: bool,
}

fn iterations(reports: &[Report]) -> usize {
    reports.iter().map(|report| report.iterations).sum()
}

impl<T: Scalar, S: Subject<T>> Search<'_, '_, T, S> {
    /// Adds each column to the details, until one is cancelled.
    pub(super) fn run_plans(&mut self, mut columns: Columns<'_, T>) -> Result<()> {
        let (count, unknowns, mut rec) = (columns.count, columns.unknowns(), self.matrix.gpu().record());
        let (mut trial, mut ahead, mut done) = (rec.unwritten(columns.x.len())?, None, 0);
        rec.flush()?;
        while done < count && !self.job.details.is_cancelled() {
            self.run_column(columns.range(done..count)?, trial.slice_mut(done * unknowns..)?, &mut ahead)?;
            done += 1;
            let Some(Findings { plan, attempt, reports }) = &mut ahead else { continue };
            let solved = reports.iter().take_while(|report| report.status == Status::Converged).count();
            if solved > 0 && !self.job.details.is_cancelled() {
                let range = done..done + solved;
                rec.copy(trial.view().rows(&range, unknowns)?, columns.range(range)?.x)?;
                rec.wait()?;
                reports.drain(..solved).for_each(|report| self.note(Best { plan: *plan, attempt: *attempt, report }));
                done += solved;
            }
        }
        Ok(())
    }

    /// Settles the first of the columns. Attempts work in `trial`, and `ahead` is what the latest one has found there for
    /// the columns that are not settled yet.
    fn run_column(
        &mut self,
        mut columns: Columns<'_, T>,
        mut trial: ViewMut<'_, T>,
        ahead: &mut Option<Findings>,
    ) -> Result<()> {
        let (matrix, plans) = (self.matrix, self.plans()?);
        let (count, unknowns, rows) = (columns.count, columns.unknowns(), matrix.shape().0);
        let (b, tolerances) = (columns.b.slice(..matrix.rows())?, self.job.stopping.tolerances::<T>()?);
        let must_match = !self.is_least_squares() && self.job.null_space.is_none();
        if must_match {
            singular::check_empty_rows(matrix, self.units()?, b, tolerances)?;
        }
        let is_only_plan = plans.len() == 1;
        // A preconditioner that was only updated gets the first turn. If it fails, it is built afresh for the second.
        let is_inherited = self.kept.prepared.as_ref().is_some_and(|kept| kept.is_inherited && kept.plan == plans[0]);
        let race = matrix.whole().map(|matrix| Race::new(matrix, count, self.kept.coarsening));
        let mut queue = Queue::new(plans, race, is_inherited);
        // Each plan starts from the guess: a stalled iterate may be huge, which would limit the accuracy.
        let mut rec = matrix.gpu().record();
        let guess = rec.copied(columns.one(0)?.x.view())?;
        let (mut tried, mut best, mut failure) = (Vec::new(), None::<Best>, None::<Failure>);
        let mut is_second_chance = false;
        for turn in 0.. {
            // When all have failed, the best goes on for longer if it was only slow.
            let PacedPlan { plan, pace } = match (queue.next(), &best) {
                _ if is_second_chance => break,
                (Some(paced), _) => paced,
                (None, Some(best)) if (is_inherited || !is_only_plan) && was_slow(best, rows) => {
                    is_second_chance = true;
                    PacedPlan { plan: best.plan, pace: None }
                }
                (None, _) => break,
            };
            let patience = plan.patience(rows) * if is_second_chance { SECOND_PATIENCE } else { 1 };
            // A set-up may be long, and an attempt that fails at once never calls the callback.
            self.job.stopping.column = self.job.details.columns.len();
            if let Some(Best { report, .. }) = &mut best
                && in_any(matrix.reducer(), self.job.stopping.cancels_at(iterations(&tried), report.relative_residual))?
            {
                (report.status, failure) = (Status::Cancelled, None);
                break;
            }
            // The second turn is needless if the first had to build afresh anyway.
            if is_inherited && turn == 1 && self.kept.prepared.take_if(|kept| kept.is_inherited).is_none() {
                continue;
            }
            if plan.is_direct()
                && !is_only_plan
                && self.price_factors(plan)?.is_some_and(|known| queue.postpones(plan, &known))
            {
                continue;
            }
            // An attempt that has nothing to give way to is not stopped for being slow.
            let is_alone = (is_only_plan && !(is_inherited && turn == 0)) || plan.method.is(Method::LSQR);
            let outcome = match ahead.take() {
                Some(findings) if turn == 0 && findings.plan == plan && !findings.reports.is_empty() => {
                    Turn::Ran(findings)
                }
                _ => {
                    rec.copy(&columns.x, &mut trial)?;
                    if turn > 0 && !is_second_chance {
                        rec.copy(&guess, trial.slice_mut(..unknowns)?)?;
                    }
                    rec.flush()?;
                    let limits =
                        Limits { earlier: iterations(&tried), patience: (!is_alone).then_some(patience), pace };
                    self.attempt(plan, limits, Columns { count, b: columns.b, x: trial.view_mut() })?
                }
            };
            let Findings { attempt, reports, .. } = match outcome {
                Turn::Ran(findings) => ahead.insert(findings),
                Turn::Unfit(error) => {
                    // Only exact factors prove anything, and a declared null space makes that no news.
                    let proves_singular = plan.is_exact && must_match && matches!(error, Error::Singular { .. });
                    if proves_singular && plan.is_direct() && queue.is_hermitian() {
                        singular::check_balance(matrix, self.units()?, b, tolerances)?;
                    }
                    queue.note_unfit(plan, proves_singular);
                    if !failure.as_ref().is_some_and(|earlier| earlier.proves_singular) {
                        failure = Some(Failure { error, proves_singular });
                    }
                    continue;
                }
            };
            let report = reports.pop_front().expect("an attempt reports on its first column");
            let (status, has_bad_input) = (report.status, !report.history[0].is_finite());
            queue.note(PacedPlan { plan, pace }, &report);
            tried.push(report.clone());
            if status == Status::Converged
                || best.as_ref().is_none_or(|best| error_of(&report) < error_of(&best.report))
            {
                rec.copy(trial.view().slice(..unknowns)?, columns.one(0)?.x)?;
                rec.wait()?;
                best = Some(Best { plan, attempt: *attempt, report });
            }
            let is_spent = self.job.stopping.max_iterations.is_some_and(|limit| iterations(&tried) >= limit);
            // What sparse factors or a fit's own cannot resolve, plain iterations would only overlook.
            let is_final = plan.is_direct() && must_match || plan.method.is(Method::LSQR) && plan.is_exact && turn == 0;
            if matches!(status, Status::Converged | Status::Cancelled) || is_spent || has_bad_input || is_final {
                failure = None;
                if let Some(best) = &mut best {
                    best.report.status = status;
                }
                break;
            }
            if turn == 0 && must_match && self.job.settings.fixed_method().is_none() && plan.method.needs_hermitian() {
                singular::check_balance(matrix, self.units()?, b, tolerances)?;
            }
        }
        match (best, failure) {
            (_, Some(Failure { error, proves_singular: true })) => return Err(error),
            (Some(best), _) => self.note(Best { report: joined(best.report, &tried), ..best }),
            (None, failure) => return Err(failure.expect("there is a plan").error),
        }
        Ok(())
    }

    /// Analyses the matrix, to learn the price of its factors. It gives `None` if they are at hand already, or if the
    /// analysis fails. Making the factors will then report the failure.
    fn price_factors(&mut self, plan: Plan) -> Result<Option<Analysis>> {
        let is_at_hand = self.kept.prepared.as_ref().is_some_and(|kept| kept.plan == plan);
        let Some(matrix) = self.matrix.whole().filter(|_| !is_at_hand && !self.is_least_squares()) else {
            return Ok(None);
        };
        if self.kept.analysis.is_none() {
            self.kept.analysis = match Direct::analyse(matrix, &self.job.settings.direct) {
                Err(error @ Error::Cancelled { .. }) => return Err(error),
                outcome => outcome.ok(),
            };
        }
        Ok(self.kept.analysis.clone())
    }

    /// Adds a column that is settled to the details.
    fn note(&mut self, Best { plan, attempt, mut report }: Best) {
        match self.job.settings.method {
            Algorithm::Auto if plan.is_exact => report.method = plan.preconditioning.name(),
            Algorithm::Auto => {}
            named => report.method = named.name(),
        }
        if report.status == Status::Converged {
            self.kept.favourite = Some(plan);
        }
        self.job.details.columns.push(ColumnReport { report, attempt });
    }
}

/// Makes one report of the best attempt's and all that were `tried` on a column.
fn joined(mut report: Report, tried: &[Report]) -> Report {
    let steps = tried.iter().flat_map(|report| &report.history[1..]);
    report.history = tried[0].history[..1].iter().chain(steps).copied().collect();
    report.iterations = iterations(tried);
    let is_singular = tried.iter().any(|report| report.status == Status::Singular);
    if is_singular && matches!(report.status, Status::Stagnated | Status::Breakdown | Status::Diverged) {
        report.status = Status::Singular;
    }
    report
}

/// Whether a plan was stopped at a review of its progress, after some.
fn was_slow(Best { plan, report, .. }: &Best, rows: usize) -> bool {
    let was_reviewed = report.status == Status::Stagnated && report.iterations.is_multiple_of(plan.patience(rows));
    was_reviewed && !plan.is_exact && error_of(report) < report.history[0] / 2.0
}
