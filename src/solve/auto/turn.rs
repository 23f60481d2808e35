//! One plan's turn: preparing it, running it, and noting how that went.

use std::collections::VecDeque;

use web_time::Instant;

use super::Attempt;
use super::columns::Columns;
use super::details::worst_of;
use super::plan::Plan;
use super::prepared::{Limits, Prepared, Problem};
use super::search::{Job, Kept, Search};
use super::subject::Subject;
use crate::solve::distributed::in_any;

use crate::solve::{Report, Settings};
use crate::sparse::Format;
use crate::{Error, Result, Scalar};

/// What an attempt found for some consecutive columns.
pub(super) struct Findings {
    pub(super) plan: Plan,
    /// Its index among the attempts.
    pub(super) attempt: usize,
    pub(super) reports: VecDeque<Report>,
}

pub(super) enum Turn {
    Ran(Findings),
    /// The plan met an error that another may get past.
    Unfit(Error),
}

/// Whether another plan could get past this error.
fn belongs_to_plan(error: &Error) -> bool {
    use Error::{Aliased, Backend, Cancelled, DeviceLost, FormatRefused, InvalidArgument, Shader, Shape, WrongDevice};
    let is_callers = matches!(
        error,
        Aliased { .. } | FormatRefused { .. } | InvalidArgument { .. } | Shape { .. } | WrongDevice { .. }
    );
    !is_callers && !matches!(error, Backend { .. } | Cancelled { .. } | DeviceLost { .. } | Shader { .. })
}

/// A plan's operators for the matrix's present values.
struct Ready<T: Scalar, S: Subject<T>> {
    prepared: Prepared<T, S>,
    /// Whether they were built for other values, and have just been updated.
    was_updated: bool,
}

/// Uses or updates the `kept` operators if they are this plan's, and otherwise builds new ones.
fn prepare<T: Scalar, S: Subject<T>>(
    kept: Option<Prepared<T, S>>,
    problem: &Problem<'_, T, S>,
    settings: &Settings,
    plan: Plan,
) -> Result<Ready<T, S>> {
    if let Some(mut kept) = kept.filter(|kept| kept.plan == plan) {
        if !kept.is_stale {
            return Ok(Ready { prepared: kept, was_updated: false });
        }
        match kept.update(problem.matrix) {
            Ok(true) => return Ok(Ready { prepared: kept, was_updated: true }),
            Err(error) if !belongs_to_plan(&error) => return Err(error),
            // Another order or shift may get past what stopped the update.
            Ok(false) | Err(_) => {}
        }
    }
    Ok(Ready { prepared: Prepared::new(problem, settings, plan)?, was_updated: false })
}

impl<T: Scalar, S: Subject<T>> Search<'_, '_, T, S> {
    /// Runs a plan on the columns that are left. Not converging is no error.
    pub(super) fn attempt(&mut self, plan: Plan, limits: Limits, columns: Columns<'_, T>) -> Result<Turn> {
        let (Kept { prepared, units, analysis, .. }, Job { settings, null_space, near_null_space, stopping, details }) =
            (&mut *self.kept, &mut self.job);
        let (null_space, near_null_space) = (*null_space, *near_null_space);
        let problem = Problem { matrix: self.matrix, null_space, near_null_space, units, analysis: analysis.as_ref() };
        let first = details.columns.len();
        let start = Instant::now();
        let ready = prepare(prepared.take(), &problem, settings, plan);
        let (was_built, setup_time) = (ready.is_ok(), start.elapsed());
        let updated = ready.as_ref().is_ok_and(|ready| ready.was_updated);
        let result = ready.and_then(|ready| prepared.insert(ready.prepared).solve(&problem, stopping, limits, columns));
        let worst = |reports: &Vec<Report>| reports[worst_of(reports.iter()).expect("there is a column")].clone();
        details.attempts.push(Attempt {
            method: plan.method,
            preconditioning: plan.preconditioning,
            mixed_precision: prepared.as_ref().map_or(plan.mixed, Prepared::is_mixed),
            direct: prepared.as_ref().and_then(Prepared::direct_report),
            format: prepared.as_ref().map_or(Format::Auto, Prepared::format),
            columns: first..first + result.as_ref().map_or(1, Vec::len),
            outcome: result.as_ref().map(worst).map_err(Error::to_string),
            spike: prepared.as_ref().and_then(Prepared::spike_report),
            multigrid: prepared.as_ref().and_then(Prepared::multigrid_report),
            updated,
            setup_time,
            solve_time: if was_built { start.elapsed() - setup_time } else { Default::default() },
        });
        let error = match result {
            Ok(reports) => {
                return Ok(Turn::Ran(Findings { plan, attempt: details.attempts.len() - 1, reports: reports.into() }));
            }
            Err(error) => error,
        };
        // The ranks of a distributed system are in step after a set-up that failed, but not after a solve that did.
        let reducer = self.matrix.reducer();
        let is_in_step = reducer.is_none() || !was_built;
        let may_go_on = is_in_step && in_any(reducer, !belongs_to_plan(&error)).is_ok_and(|must_stop| !must_stop);
        if may_go_on { Ok(Turn::Unfit(error)) } else { Err(error) }
    }
}
