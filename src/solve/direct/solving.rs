//! Solving, and making sure of the result.
//!
//! A refined solution is judged as any iterative solve is, and goes on by GMRES if it must. If that fails, other factors are tried.

use super::Direct;
use super::refinement::Refined;
use super::retry::Retry;
use super::scaled::Form;
use crate::error::check_length;
use crate::scalar::epsilon;
use crate::solve::krylov::{Stopping, System};
use crate::solve::units::KnownUnits;
use crate::solve::{Method, Report, Solver, Status};
use crate::sparse::Csr;
use crate::{Error, Operator, Recorder, Result, Scalar, View, ViewMut};

/// Each perturbed pivot that matters takes GMRES about one iteration.
const RESTART: usize = 30;
const MOST_ITERATIONS: usize = 300;

/// The most vectors that are swept together, and the most numbers that they may hold.
const MOST_VECTORS: usize = 64;
const MOST_NUMBERS: usize = 1 << 24;

/// One sweep of a [`Direct`] for a form of its matrix.
struct Inverse<'a, T: Scalar> {
    direct: &'a Direct<T>,
    form: Form,
}

impl<T: Scalar> Operator<T> for Inverse<'_, T> {
    fn rows(&self) -> usize {
        self.direct.matrix.rows()
    }

    fn columns(&self) -> usize {
        self.rows()
    }

    fn apply(&self, rec: &mut Recorder<'_>, x: View<'_, T>, y: ViewMut<'_, T>) -> Result<()> {
        self.direct.factors()?.solve(rec, &self.direct.layout, self.form, (x, y))
    }
}

impl<T: Scalar> Direct<T> {
    pub(super) fn solve_form(&mut self, form: Form, b: View<'_, T>, x: ViewMut<'_, T>) -> Result<Report> {
        let reports = self.solve_within(form, &mut Stopping::default(), (b, x))?;
        let badness = |report: &Report| (report.status != Status::Converged, report.relative_residual.to_bits());
        let worst = reports.into_iter().max_by_key(badness).expect("there is a right-hand side");
        match self.singularity(&worst) {
            Some(error) => Err(error),
            None => worst.into_result(),
        }
    }

    /// Solves for the vectors in `b` up to the first that fails, and gives their reports. If that is the very first, and the
    /// cause is a singular matrix, it is an error.
    ///
    /// If the first guesses in `x` are good enough already, it reports only those, and leaves the rest to another call.
    pub(in crate::solve) fn solve_each(
        &mut self,
        stopping: &mut Stopping<'_>,
        b: View<'_, T>,
        mut x: ViewMut<'_, T>,
    ) -> Result<Vec<Report>> {
        let (rows, mut standing) = (self.matrix.rows(), Vec::new());
        let (mut units, mut no_steps) = (self.units.clone(), Stopping { max_iterations: Some(0), ..stopping.after(0) });
        for range in (0..b.len().checked_div(rows).unwrap_or(1)).map(|index| index * rows..(index + 1) * rows) {
            let guess = (b.slice(range.clone())?, x.slice_mut(range)?);
            standing.push(self.finish((&self.matrix, Form::Plain), (&mut units, &mut no_steps), guess)?);
            if standing[standing.len() - 1].status != Status::Converged {
                break;
            }
        }
        drop(no_steps);
        self.units = units;
        if standing[0].status == Status::Converged {
            standing.retain(|report| report.status == Status::Converged);
            return Ok(standing);
        } else if stopping.cancels_at(0, standing[0].relative_residual) {
            standing[0].status = Status::Cancelled;
            return Ok(standing);
        } else if stopping.max_iterations == Some(0) {
            return Ok(standing);
        }
        let mut reports = self.solve_within(Form::Plain, stopping, (b, x))?;
        let solved = reports.iter().take_while(|report| report.status == Status::Converged).count();
        let singularity = reports.get(solved).and_then(|report| self.singularity(report));
        reports.truncate(solved + usize::from(singularity.is_none()));
        match singularity {
            Some(error) if solved == 0 => Err(error),
            _ => Ok(reports),
        }
    }

    /// The error for a solve that failed because the matrix is singular, and not for a tolerance that is out of reach.
    fn singularity(&self, report: &Report) -> Option<Error> {
        let has_failed = !matches!(report.status, Status::Converged | Status::Cancelled) && report.iterations > 0;
        let residual = report.scaled_residual.unwrap_or(0.0).max(report.relative_residual);
        let is_stable = report.backward_error.is_some_and(|error| error <= epsilon::<T>().sqrt());
        let has_no_digits = residual > 1e-3 && (is_stable || self.perturbed_pivots() > 0);
        let message = "the matrix is singular to working precision, and no x was found that matches b".into();
        (has_failed && (report.status == Status::Singular || has_no_digits)).then_some(Error::Singular { message })
    }

    fn vectors_at_once(&self) -> usize {
        let numbers = MOST_NUMBERS.min(self.matrix.gpu().capabilities().binding_bytes as usize / size_of::<T>());
        (numbers / self.matrix.rows().max(self.layout.borders.len()).max(1)).clamp(1, MOST_VECTORS)
    }

    /// Solves for the vectors in `b` and refines them, for a caller that has its own test of the result.
    pub(in crate::solve) fn solve_unjudged(&self, b: View<'_, T>, mut x: ViewMut<'_, T>) -> Result<()> {
        let (rows, count) = (self.matrix.rows(), b.len() / self.matrix.rows());
        let len = rows * count.div_ceil(count.div_ceil(self.vectors_at_once()));
        (0..b.len()).step_by(len).try_for_each(|start| {
            let range = start..b.len().min(start + len);
            self.refine((&self.matrix, Form::Plain), b.slice(range.clone())?, x.slice_mut(range)?).map(drop)
        })
    }

    /// Solves for the vectors in `b`, a group at a time, until one fails. A report may have any status.
    fn solve_within(
        &mut self,
        form: Form,
        stopping: &mut Stopping<'_>,
        (b, mut x): (View<'_, T>, ViewMut<'_, T>),
    ) -> Result<Vec<Report>> {
        let rows = self.matrix.rows();
        let count = b.len().checked_div(rows).unwrap_or(1);
        check_length("the right-hand side", b.len(), count.max(1) * rows)?;
        check_length("the solution vector", x.len(), b.len())?;
        x.check_apart_from(b, "the right-hand side and the solution vector")?;
        let ((matrix, mut units), mut reports) = (self.in_form(form)?, Vec::new());
        let together = self.vectors_at_once();
        while reports.len() < count {
            let range = reports.len() * rows..count.min(reports.len() + together) * rows;
            let vectors = (b.slice(range.clone())?, x.slice_mut(range)?);
            let group = self.solve_with_care((&matrix, form), &mut units, stopping, vectors)?;
            let has_failed = group.iter().any(|report| report.status != Status::Converged);
            reports.extend(group);
            if has_failed {
                break;
            }
            let is_more = reports.len() < count;
            if let Some(last) = reports.last_mut().filter(|_| is_more)
                && (stopping.has_cancelled || stopping.cancels_at(last.iterations, last.relative_residual))
            {
                last.status = Status::Cancelled;
                break;
            }
        }
        if form == Form::Plain {
            self.units = units;
        }
        Ok(reports)
    }

    /// Refines and judges a group of solutions. If one fails, it tries more careful factors, and keeps any that succeed.
    fn solve_with_care(
        &mut self,
        system: (&Csr<T>, Form),
        units: &mut KnownUnits,
        stopping: &mut Stopping<'_>,
        (b, mut x): (View<'_, T>, ViewMut<'_, T>),
    ) -> Result<Vec<Report>> {
        let is_over = |reports: &[Report]| {
            let has_bad_input = |report: &Report| report.status == Status::NonFinite && report.iterations == 0;
            reports
                .iter()
                .all(|report| matches!(report.status, Status::Converged | Status::Cancelled) || has_bad_input(report))
        };
        let refined = self.refine_in_any_precision(system, b, x.view_mut())?;
        let reports = self.judge(system, (units, stopping), &refined, (b, x.view_mut()))?;
        if is_over(&reports) {
            return Ok(reports);
        }
        let (mut rec, is_stable) =
            (self.matrix.gpu().record(), refined.has_settled::<T>() && self.perturbed_pivots() == 0);
        let mut trial = rec.unwritten(x.len())?;
        rec.flush()?;
        for attempt in [Retry::Perturbed, Retry::Analysed, Retry::Matched].into_iter().filter(|_| !is_stable) {
            let Some(mut other) = self.retry(attempt)? else { continue };
            let refined = other.refine_in_any_precision(system, b, trial.view_mut())?;
            let better = other.judge(system, (units, stopping), &refined, (b, trial.view_mut()))?;
            if is_over(&better) {
                rec.copy(&trial, x)?;
                *self = Self { options: self.options.clone(), ..other };
                return rec.wait().map(|()| better);
            }
        }
        Ok(reports)
    }

    /// Holds each refined solution to the rules of an iterative solve.
    fn judge(
        &self,
        system: (&Csr<T>, Form),
        (units, stopping): (&mut KnownUnits, &mut Stopping<'_>),
        refined: &Refined,
        (b, mut x): (View<'_, T>, ViewMut<'_, T>),
    ) -> Result<Vec<Report>> {
        let (rows, earlier) = (self.matrix.rows(), &refined.residuals[..refined.residuals.len() - 1]);
        let judge_one = |index: usize| {
            let range = index * rows..(index + 1) * rows;
            let mut report = self.finish(system, (units, stopping), (b.slice(range.clone())?, x.slice_mut(range)?))?;
            if report.history[0].is_finite() {
                report.history.splice(0..0, [1.0].iter().chain(earlier).copied());
            }
            Ok(Report { iterations: report.history.len() - 1, ..report })
        };
        (0..b.len().checked_div(rows).unwrap_or(1)).map(judge_one).collect()
    }

    /// Runs GMRES from one x, which ends at once if that is good enough.
    fn finish(
        &self,
        (matrix, form): (&Csr<T>, Form),
        (units, stopping): (&mut KnownUnits, &mut Stopping<'_>),
        (b, mut x): (View<'_, T>, ViewMut<'_, T>),
    ) -> Result<Report> {
        let (inverse, own) = (Inverse { direct: self, form }, stopping.after(0));
        let mut solver = Solver {
            on_iterate: None,
            method: Method::FGMRES.restart(RESTART),
            system: System { preconditioner: Some(&inverse), ..System::new(matrix) },
            stopping: Stopping {
                max_iterations: own.max_iterations.or(Some(MOST_ITERATIONS)),
                patience: Some(2 * RESTART),
                ..own
            },
            units: units.clone(),
        };
        let outcome = solver.solve(b, x.view_mut());
        *units = solver.units;
        match outcome {
            Ok(report) | Err(Error::NotConverged { report }) => Ok(Report { method: "direct", ..report }),
            Err(other) => Err(other),
        }
    }
}
