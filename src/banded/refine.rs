//! Solving with a band's factors, and refining the solution until its backward error is that of rounding.

use super::multiply::{Job, Measure, Solution};
use super::{Factors, Method, Orientation, Solve};
use crate::error::check_length;
use crate::report::{self, Status};
use crate::scalar::epsilon;
use crate::{Error, Result, Scalar, View, ViewMut, dense};

/// Backward errors in machine epsilons: the one that ends refinement, and the one that will do if it stalls.
const AIM: f64 = 4.0;
const ENOUGH: f64 = 32.0;

/// Refinement has stalled when a step leaves more than this much of the error.
const STALL: f64 = 0.8;

const DEFAULT_REFINEMENTS: usize = 50;

/// How a banded solve went.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Report {
    /// The method whose factors gave the solution.
    pub method: Method,
    /// The steps of iterative refinement.
    pub refinements: usize,
    /// The largest |b − Ax|ᵢ / (‖row i of A‖₁ ‖x‖∞) in any row of any right-hand side.
    pub backward_error: f64,
    /// The largest ‖b − Ax‖∞ / ‖b‖∞ of any right-hand side. It is 0 when b is 0.
    pub relative_residual: f64,
}

impl Report {
    fn is_enough<T: Scalar>(&self) -> bool {
        self.backward_error <= ENOUGH * epsilon::<T>()
    }

    fn improves_on<T: Scalar>(&self, other: &Self) -> bool {
        if other.is_enough::<T>() {
            self.is_enough::<T>() && self.relative_residual < other.relative_residual
        } else {
            self.backward_error.total_cmp(&other.backward_error).is_le()
        }
    }
}

impl<T: Scalar> Factors<T> {
    /// Solves A x = b, checks the residual, refines if need be, and waits for that.
    ///
    /// `b` holds any number of right-hand sides, one after another. If a method that was asked for by name
    /// falls short, the result is [`Error::NotConverged`] and `x` holds the last iterate.
    ///
    /// Refinement goes on until the [backward error](Report::backward_error) is under 4ε, or stops falling. If it is
    /// then over 32ε, [`Method::Auto`] solves again with [`Method::Pivoted`], and keeps those factors for the next
    /// time. If that falls short too, or a transposed solve leaves a relative residual over ∛ε, it pivots with the rows
    /// scaled alike. An error that stays over 32ε, or over √ε with `Pivoted`, is [`Error::NotConverged`].
    pub fn solve<'v>(&self, b: impl Into<View<'v, T>>, x: impl Into<ViewMut<'v, T>>) -> Result<Report> {
        self.solve_oriented(b.into(), x.into(), Orientation::Plain)
    }

    /// The same for Aᵀ x = b.
    pub fn solve_transposed<'v>(&self, b: impl Into<View<'v, T>>, x: impl Into<ViewMut<'v, T>>) -> Result<Report> {
        self.solve_oriented(b.into(), x.into(), Orientation::Transposed)
    }

    /// The same for the conjugate transpose, Aᴴ x = b.
    pub fn solve_adjoint<'v>(&self, b: impl Into<View<'v, T>>, x: impl Into<ViewMut<'v, T>>) -> Result<Report> {
        self.solve_oriented(b.into(), x.into(), Orientation::Adjoint)
    }

    fn solve_oriented(&self, b: View<'_, T>, x: ViewMut<'_, T>, orientation: Orientation) -> Result<Report> {
        let rows = self.band.size();
        if !b.len().is_multiple_of(rows) {
            let len = b.len();
            return Err(Error::shape(format!(
                "the right-hand sides have length {len}, but a multiple of {rows} is needed"
            )));
        }
        check_length("the solution vector", x.len(), b.len())?;
        x.check_apart_from(b, "the right-hand side and the solution")?;
        let (method, mut inverse) = self.inverse()?;
        let (mut job, limit) = (Refinement { factors: self, b, x, orientation }, self.options.max_refinements);
        let limit = limit.unwrap_or(DEFAULT_REFINEMENTS);

        let (mut report, is_automatic) =
            (job.run(method, inverse, limit)?, self.options.factoring.method == Method::Auto);
        if is_automatic && !report.is_enough::<T>() && method != Method::Pivoted {
            inverse = self.fallback()?;
            report = job.run(Method::Pivoted, inverse, limit)?;
        }
        // In a transposed solve the rows' units are those of x, and hide from the backward error, but not from the residual.
        let has_lost_rows = orientation != Orientation::Plain && report.relative_residual > epsilon::<T>().cbrt();
        if is_automatic
            && (has_lost_rows || !report.is_enough::<T>())
            && let Some(equilibrated) = self.equilibrated()?
        {
            let scaled = job.run(Method::Pivoted, equilibrated, limit)?;
            report = if scaled.improves_on::<T>(&report) { scaled } else { job.run(report.method, inverse, limit)? };
        }
        let Report { method, refinements, backward_error, relative_residual } = report;
        // No method does better than pivoting, so its x is accepted up to a backward error of √ε.
        if report.is_enough::<T>() || (method == Method::Pivoted && backward_error <= epsilon::<T>().sqrt()) {
            return Ok(report);
        }
        let status = match backward_error.is_finite() {
            false => Status::NonFinite,
            true if refinements == limit => Status::IterationLimit,
            true => Status::Stagnated,
        };
        let report = report::Report::new(method.name(), status, refinements, relative_residual);
        Err(Error::NotConverged { report: report::Report { backward_error: Some(backward_error), ..report } })
    }
}

struct Refinement<'a, T> {
    factors: &'a Factors<T>,
    b: View<'a, T>,
    x: ViewMut<'a, T>,
    orientation: Orientation,
}

impl<T: Scalar> Refinement<'_, T> {
    fn run(&mut self, method: Method, inverse: &dyn Solve<T>, limit: usize) -> Result<Report> {
        let first = self.step(method, inverse, 0)?;
        let (mut report, mut before) = (first, f64::INFINITY);
        while (AIM * epsilon::<T>()..STALL * before).contains(&report.backward_error) && report.refinements < limit {
            before = report.backward_error;
            report = self.step(method, inverse, report.refinements + 1)?;
        }
        // Refinement can diverge on a matrix that is singular to working precision.
        let is_no_worse = report.refinements == 0 || report.backward_error <= first.backward_error;
        if is_no_worse { Ok(report) } else { self.step(method, inverse, 0) }
    }

    /// Solves afresh if `refinements` is 0, and otherwise corrects x.
    fn step(&mut self, method: Method, inverse: &dyn Solve<T>, refinements: usize) -> Result<Report> {
        let (Factors { band, options, .. }, b, orientation) = (self.factors, self.b, self.orientation);
        options.report(method, band.size(), refinements)?;
        let mut rec = band.gpu().record();
        if refinements == 0 {
            inverse.solve(&mut rec, b, self.x.view_mut(), orientation)?;
        } else {
            let (mut residual, mut correction) = (rec.scratch(b.len())?, rec.scratch(b.len())?);
            band.multiply(&mut rec, Job::Residual(Solution { b, x: self.x.view(), orientation }), residual.view_mut())?;
            inverse.solve(&mut rec, residual.view(), correction.view_mut(), orientation)?;
            dense::axpy(&mut rec, T::ONE, &correction, &mut self.x)?;
        }
        let words = band.measure(&mut rec, Solution { b, x: self.x.view(), orientation })?;
        rec.submit()?;
        let measures = Measure::wait::<T>(words)?;
        if let Some(side) = measures.iter().position(|measure| !measure.b.is_finite()) {
            return Err(super::non_finite(format_args!("right-hand side {side} (counting from 0)")));
        }
        // A NaN is the worst of all.
        let worst = |ratio: fn(&Measure) -> (f64, f64)| {
            let ratios =
                measures.iter().map(ratio).map(|(top, bottom)| if top == 0.0 { 0.0 } else { (top / bottom).abs() });
            ratios.max_by(f64::total_cmp).unwrap_or(0.0)
        };
        let backward_error = worst(|measure| (measure.scaled_residual, measure.x));
        Ok(Report {
            method,
            refinements,
            backward_error,
            relative_residual: worst(|measure| (measure.residual, measure.b)),
        })
    }
}
