//! Least squares whatever the units of the columns, with the solution that is nearest to the guess.
//!
//! Scaling the columns changes which solution LSQR finds, if there are several. So a scaled solve is followed by a search
//! for null vectors, which are taken out of its result.

use super::Method;
use super::driver::{self, Problem};
use super::gauge::{Goal, ROUNDING_UNITS};
use super::heavy_rows::{self, Disturbance};
use super::scaling::{Scaling, Spare};
use super::stages::Stages;
use super::stopping::Stopping;
use super::sums::{norm_of, normalise};
use super::system::System;
use crate::scalar::epsilon;
use crate::solve::basis::Basis;
use crate::solve::units::{Powers, Units};
use crate::solve::{Report, Status};
use crate::{Array, Recorder, Result, Scalar, View, ViewMut, dense};

/// Columns within this many octaves of each other are first tried as they are.
const EVEN_ENOUGH: i32 = 10;

/// Rows that differ by more octaves than this would hide each other in a fit.
const BEYOND_ROUNDING: i32 = 20;

/// A null vector takes two solves to find. So with more than a few, unscaled iterations are tried first.
const FEW_NULL_VECTORS: usize = 16;
const MOST_NULL_VECTORS: usize = 512;

/// A random vector has about a quarter along any direction. This much is taken for the error of a solve.
const NOTHING_LEFT: f64 = 1e-5;

pub(super) async fn solve<T: Scalar>(
    (system, units): (System<'_, T>, Option<&Units>),
    stopping: &mut Stopping<'_>,
    (b, mut x): (View<'_, T>, ViewMut<'_, T>),
) -> Result<Report> {
    let spare = Spare::default();
    let problem =
        Problem { method: "lsqr", system, units, goal: Goal::LeastSquares, stages: Stages::Plain, on_iterate: None };
    let Some((units, columns)) = units.and_then(|units| Some((units, units.columns.as_ref()?))) else {
        return Fit { problem, stopping, has_scaled: false }.run(b, x).await;
    };
    let by_columns = Scaling::of_columns(columns, &spare);
    if system.preconditioner.is_some() {
        let mut fit =
            Fit { problem: Problem { stages: Stages::Scaled(by_columns), ..problem }, stopping, has_scaled: false };
        let report = fit.run(b, x.view_mut()).await?;
        return fit.check_light_rows(report, b, x.view()).await;
    }

    let mut rec = b.gpu().record();
    let guess = rec.copied(x.view())?;
    rec.flush()?;
    // Rows that can all be matched have the same solutions whatever their weights.
    let as_equations = Scaling::of_equations(units, Method::LSQR, &spare)
        .filter(|_| units.shape.0 <= units.shape.1 || units.rows.spread() > BEYOND_ROUNDING);
    if let Some(scaling) = as_equations {
        let problem = Problem { goal: Goal::Equations, stages: Stages::Scaled(scaling), ..problem };
        let report = Fit { problem, stopping, has_scaled: false }.run_nearest(b, &guess, x.view_mut()).await?;
        let is_matched = report.scaled_residual.is_some_and(|residual| residual <= NOTHING_LEFT);
        if is_matched && units.shape.0 <= units.shape.1
            || !matches!(report.status, Status::Stagnated | Status::Singular)
        {
            return Ok(report);
        }
        rec.copy(&guess, &mut x)?;
        rec.flush()?;
    }
    let stages = match columns.spread() {
        // A wide matrix has too many null vectors to find.
        _ if units.shape.0 < units.shape.1 => Stages::Plain,
        0..=1 => Stages::Plain,
        2..=EVEN_ENOUGH => Stages::PlainFirst(by_columns),
        _ => Stages::Scaled(by_columns),
    };
    let mut fit = Fit { problem: Problem { stages, ..problem }, stopping, has_scaled: false };
    let report = fit.run_nearest(b, &guess, x.view_mut()).await?;
    fit.check_light_rows(report, b, x.view()).await
}

struct Fit<'s, 'c, T: Scalar> {
    problem: Problem<'s, T>,
    stopping: &'s mut Stopping<'c>,
    /// Whether some stage has run with scaled columns.
    has_scaled: bool,
}

impl<T: Scalar> Fit<'_, '_, T> {
    async fn run(&mut self, b: View<'_, T>, x: ViewMut<'_, T>) -> Result<Report> {
        let Self { problem, stopping, has_scaled } = self;
        let rounding = ROUNDING_UNITS * epsilon::<T>();
        // The error of x is the normal residual times the square of the condition number, so the default is to go on.
        let may_stop_early =
            problem.goal == Goal::LeastSquares && !problem.units.is_some_and(heavy_rows::are_uneven::<T>);
        let wanted = stopping.tolerance.filter(|_| may_stop_early).unwrap_or(rounding);
        let spread = problem.units.and_then(|units| units.columns.as_ref()).map_or(0, |columns| columns.spread());
        let unscaled = (wanted / f64::from(spread).exp2()).max(wanted.min(rounding / 4.0));
        driver::solve(*problem, stopping, (b, x), async |rec, scaling| {
            *has_scaled |= scaling.is_some_and(|scaling| scaling.right.is_some());
            Method::LSQR
                .engine(rec, System { scaling, ..problem.system }, if scaling.is_some() { wanted } else { unscaled })
                .await
        })
        .await
    }

    /// Solves for the solution that is nearest to `guess`, which x holds at first.
    async fn run_nearest(&mut self, b: View<'_, T>, guess: &Array<T>, mut x: ViewMut<'_, T>) -> Result<Report> {
        let mut report = self.run(b, x.view_mut()).await?;
        let scaling = self.problem.stages.scaling().filter(|_| self.has_scaled && report.status == Status::Converged);
        let Some((scaling, right)) = scaling.and_then(|scaling| Some((scaling, scaling.right?))) else {
            return Ok(report);
        };
        // A search that was cut short would find nothing.
        self.stopping.pace = None;
        let (rec, mut failure) = (&mut b.gpu().record(), Status::Stagnated);
        for most in [FEW_NULL_VECTORS, MOST_NULL_VECTORS.min(self.problem.units.map_or(0, |units| units.shape.1))] {
            let mut trial = rec.copied(guess.view())?;
            self.problem.stages = Stages::Scaled(scaling);
            match self.null_vectors(rec, right, most).await? {
                NullVectors::Cancelled => return Ok(Report { status: Status::Cancelled, ..report }),
                NullVectors::Found(_, 0) => return Ok(report),
                NullVectors::Found(basis, count) => {
                    report.dependent_columns = count as u32;
                    dense::xpay(rec, x.view(), -T::ONE, &mut trial)?;
                    (0..2).try_for_each(|_| {
                        basis.remove_from(rec, count, trial.view_mut(), self.problem.system.reducer())
                    })?;
                    dense::axpy(rec, T::ONE, guess, &mut trial)?;
                }
                // Without scaling, the iterates never leave the span of the rows.
                NullVectors::TooMany if most == FEW_NULL_VECTORS => self.problem.stages = Stages::Plain,
                NullVectors::TooMany => break,
            }
            rec.flush()?;
            let last = self.run(b, trial.view_mut()).await?;
            if last.status == Status::Converged {
                rec.copy(&trial, x)?;
                rec.wait_async().await?;
                let history = report.history.iter().chain(&last.history[1..]).copied().collect();
                let (iterations, dependent_columns) = (report.iterations + last.iterations, report.dependent_columns);
                return Ok(Report { iterations, dependent_columns, ..last.with_history(history) });
            }
            failure = last.status;
            if failure == Status::Cancelled || report.dependent_columns > 0 {
                break;
            }
        }
        // The x that is held fits, but it is not the nearest.
        Ok(Report { status: failure, limited_by_rounding: false, ..report })
    }

    /// Takes back the success of a fit whose heavy rows have hidden the others.
    async fn check_light_rows(&mut self, report: Report, b: View<'_, T>, x: View<'_, T>) -> Result<Report> {
        let tolerance = self.stopping.tolerance::<T>()?;
        let is_in_doubt =
            report.status == Status::Converged && report.scaled_residual.is_some_and(|left| left > tolerance);
        let Some(units) = self.problem.units.filter(|units| is_in_doubt && heavy_rows::are_uneven::<T>(units)) else {
            return Ok(report);
        };
        let (rec, absolute) = (&mut b.gpu().record(), self.stopping.absolute_tolerance);
        if absolute > 0.0
            && report.relative_residual * norm_of(rec, b, self.problem.system.reducer()).await? <= absolute
        {
            return Ok(report);
        }
        self.stopping.pace = None;
        let (disturbance, mut again) = Disturbance::new(rec, (self.problem.system, units), (b, x)).await?;
        let status = match self.run(b, again.view_mut()).await?.status {
            Status::Cancelled => Status::Cancelled,
            _ if disturbance.is_undone(rec, x, again).await? => Status::Converged,
            Status::IterationLimit => Status::IterationLimit,
            _ => Status::HeavyRows,
        };
        Ok(Report { status, limited_by_rounding: report.limited_by_rounding && status == Status::Converged, ..report })
    }

    /// Finds an orthonormal basis of the null space, but for the empty columns, which no solve touches.
    async fn null_vectors(&mut self, rec: &mut Recorder<'_>, right: Powers<'_>, most: usize) -> Result<NullVectors<T>> {
        let (system, reducer) = (self.problem.system, self.problem.system.reducer());
        let ([mut probe, mut in_empty], mut found) = (system.vectors(rec)?, Vec::<Array<T>>::new());
        let mut basis = None::<Basis<T>>;
        loop {
            system.randomise(rec, found.len() + 1, probe.view_mut())?;
            if let Some(columns) = self.problem.units.and_then(|units| units.columns.as_ref()) {
                Powers::where_empty(columns).apply(rec, probe.view(), in_empty.view_mut())?;
                dense::axpy(rec, -T::ONE, &in_empty, &mut probe)?;
            }
            // A null vector survives a second solve, and the error of the first doesn't.
            for least in [NOTHING_LEFT, 0.5] {
                let status = self.keep_null_part(rec, right, &mut probe).await?;
                if status == Status::Cancelled {
                    return Ok(NullVectors::Cancelled);
                }
                if let Some(known) = &basis {
                    known.remove_from(rec, found.len(), probe.view_mut(), reducer)?;
                }
                if status != Status::Converged || normalise(rec, probe.view_mut(), reducer).await? < least {
                    return self.unscaled(rec, right, found).await;
                }
            }
            if found.len() == most {
                return Ok(NullVectors::TooMany);
            }
            let known = basis.take().map_or_else(|| Basis::new(rec, probe.len(), most), Ok)?;
            rec.copy(&probe, basis.insert(known).vector_mut(found.len())?)?;
            found.push(rec.copied(probe.view())?);
        }
    }

    /// Takes out of a vector in scaled units what a solve can recover from its product with the matrix.
    async fn keep_null_part(
        &mut self,
        rec: &mut Recorder<'_>,
        right: Powers<'_>,
        probe: &mut Array<T>,
    ) -> Result<Status> {
        let system = self.problem.system;
        let ([mut x], mut image) = (system.vectors(rec)?, rec.unwritten(system.matrix.rows())?);
        right.apply(rec, probe.view(), x.view_mut())?;
        system.matrix.apply(rec, x.view(), image.view_mut())?;
        rec.fill(&mut x, T::ZERO)?;
        rec.flush()?;
        let (tolerance, goal) =
            (self.stopping.tolerance.take(), std::mem::replace(&mut self.problem.goal, Goal::LeastSquares));
        let absolute = std::mem::take(&mut self.stopping.absolute_tolerance);
        let outcome = self.run(image.view(), x.view_mut()).await;
        (self.stopping.tolerance, self.stopping.absolute_tolerance, self.problem.goal) = (tolerance, absolute, goal);
        right.inverse().scale(rec, x.view_mut())?;
        dense::axpy(rec, -T::ONE, &x, probe)?;
        Ok(outcome?.status)
    }

    /// An orthonormal basis, in the units of x, from null vectors in scaled units.
    async fn unscaled(
        &self,
        rec: &mut Recorder<'_>,
        right: Powers<'_>,
        vectors: Vec<Array<T>>,
    ) -> Result<NullVectors<T>> {
        let (count, reducer) = (vectors.len(), self.problem.system.reducer());
        let mut basis = Basis::new(rec, self.problem.system.matrix.columns(), count)?;
        for (index, mut vector) in vectors.into_iter().enumerate() {
            right.scale(rec, vector.view_mut())?;
            for _ in 0..2 {
                basis.remove_from(rec, index, vector.view_mut(), reducer)?;
                normalise(rec, vector.view_mut(), reducer).await?;
            }
            rec.copy(&vector, basis.vector_mut(index)?)?;
        }
        Ok(NullVectors::Found(basis, count))
    }
}

/// How a search for null vectors ended.
enum NullVectors<T: Scalar> {
    /// A basis, and its number of vectors.
    Found(Basis<T>, usize),
    TooMany,
    Cancelled,
}
