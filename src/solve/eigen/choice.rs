//! Weighing LOBPCG against shift and invert.
//!
//! LOBPCG's iterations cannot be predicted, so it gets as many as factoring would cost, and only if that is enough to be worth
//! starting. The times are estimated as in `solve::prices`.

use super::iterating::Iterating;
use super::lobpcg::MOST_WANTED;
use super::survey::Kind;
use super::{EigenMethod, EigenProblem, EigenSettings, Modes, shift_invert};
use crate::solve::krylov::Stopping;
use crate::solve::prices::{analysis_seconds, product_seconds};
use crate::solve::{Analysis, Report, Status};
use crate::{Error, Result, Scalar};

/// The iterations that LOBPCG may be expected to need. A structure, which has a mass, takes more than a Laplacian.
const FEWEST_ITERATIONS: usize = 50;
const FEWEST_WITH_MASS: usize = 150;

/// The factorisations of a usual search: of M, at the shift, and for the proof.
const FACTORISATIONS: f64 = 3.0;

/// The share of a factorisation's time that the sweeps for each eigenvalue take.
const SWEEPS: f64 = 0.05;

/// The iterations of all the methods that have run.
pub(super) struct Tally<'a> {
    pub(super) stopping: Stopping<'a>,
    pub(super) iterations: usize,
    /// Whether the latest vector that failed had a residual as low as rounding allows, which no method would improve on.
    pub(super) is_at_floor: bool,
}

impl Tally<'_> {
    /// Whether another method may follow one that ended so.
    pub(super) fn may_go_on(&self, report: &Report) -> bool {
        report.status != Status::Cancelled && self.stopping.max_iterations.is_none_or(|limit| self.iterations < limit)
    }
}

pub(super) fn solve<T: Scalar>(
    problem: &EigenProblem<T>,
    settings: &EigenSettings,
    stopping: Stopping<'_>,
) -> Result<Modes<T>> {
    let tally = &mut Tally { stopping, iterations: 0, is_at_floor: false };
    match (settings.method, settings.preconditioner, beyond_lobpcg(problem, settings)) {
        (EigenMethod::ShiftInvert, Some(_), _) => Err(Error::invalid("shift-invert takes no preconditioner")),
        (EigenMethod::Lobpcg, _, Some(job)) | (_, Some(_), Some(job)) => {
            Err(Error::invalid(format!("LOBPCG cannot find {job}; name neither it nor a preconditioner")))
        }
        (EigenMethod::Lobpcg, ..) | (_, Some(_), _) => Iterating::new(problem, settings)?.finish(tally),
        (EigenMethod::ShiftInvert, ..) | (.., Some(_)) => {
            shift_invert::solve(problem, settings, &shift_invert::analyse(problem, settings)?, tally)
        }
        (EigenMethod::Auto, ..) => race(problem, settings, tally),
    }
}

/// What only shift and invert can do, if that is asked for.
fn beyond_lobpcg<T: Scalar>(problem: &EigenProblem<T>, settings: &EigenSettings) -> Option<String> {
    if settings.near.is_some() {
        Some("the values near a shift".into())
    } else if settings.count > MOST_WANTED {
        Some(format!("more than {MOST_WANTED} values"))
    } else if problem.survey.kind == Kind::Buckling {
        Some("load factors".into())
    } else if problem.survey.massive_rows() < problem.rows() {
        Some("the modes of a system with massless rows".into())
    } else {
        None
    }
}

/// Gives LOBPCG the time of an analysis, and then that of the factorisations, before it turns to shift and invert.
fn race<T: Scalar>(problem: &EigenProblem<T>, settings: &EigenSettings, tally: &mut Tally<'_>) -> Result<Modes<T>> {
    let (count, product) = (settings.count as f64, product_seconds(&problem.stiffness));
    // A multigrid cycle and five products for each vector, and the host's dense problem.
    let iteration = (count + 2.0) * (2e-4 + 10.0 * product) + 5e-8 * (3.0 * count + 6.0).powi(3);
    let fewest = if problem.survey.kind == Kind::Mass { FEWEST_WITH_MASS } else { FEWEST_ITERATIONS };
    let mut iterating = None;
    let mut iterate_for = |seconds: f64, tally: &mut Tally<'_>| match (seconds / iteration) as usize {
        turn if turn < fewest => Ok(None),
        turn => started(&mut iterating, problem, settings)?.take_turn(turn, tally),
    };

    if let Some(modes) = iterate_for(analysis_seconds(&problem.stiffness), tally)? {
        return Ok(modes);
    }
    let factored = shift_invert::analyse(problem, settings).and_then(|analysis: Analysis| {
        problem.gpu().check_fits_at_all(analysis.bytes::<T>() + shift_invert::vector_bytes(problem, settings))?;
        match iterate_for(analysis.seconds() * (FACTORISATIONS + SWEEPS * count), tally)? {
            Some(modes) => Ok(modes),
            None => shift_invert::solve(problem, settings, &analysis, tally),
        }
    });
    match factored {
        Err(Error::Limit { .. } | Error::OutOfMemory { .. } | Error::OutOfHostMemory { .. }) => {}
        Err(Error::NotConverged { report }) if tally.may_go_on(&report) && !tally.is_at_floor => {
            // Rounding in the factors is the likely cause, which long iterations would not cure.
            let modes = started(&mut iterating, problem, settings)?.take_turn(Iterating::<T>::TURN, tally)?;
            return modes.ok_or(Error::NotConverged { report });
        }
        outcome => return outcome,
    }
    started(&mut iterating, problem, settings)?.finish(tally)
}

/// LOBPCG's state, which is set up when it is first needed.
fn started<'a, 'b, T: Scalar>(
    iterating: &'b mut Option<Iterating<'a, T>>,
    problem: &'a EigenProblem<T>,
    settings: &'a EigenSettings,
) -> Result<&'b mut Iterating<'a, T>> {
    Ok(match iterating {
        Some(iterating) => iterating,
        None => iterating.insert(Iterating::new(problem, settings)?),
    })
}
