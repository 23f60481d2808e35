//! The true residual, which alone decides whether a solve has succeeded.

use super::scaling::{Scaling, Spare};
use super::spectrum::estimate_norm;
use super::sums::{norm_of, record_norm};
use super::system::System;
use crate::scalar::epsilon;
use crate::solve::distributed::agreed;
use crate::solve::units::{Powers, Units};
use crate::{Array, Recorder, Result, Scalar, View, dense};

/// A backward error of this many rounding units is what computing the residual leaves.
pub(super) const ROUNDING_UNITS: f64 = 64.0;

/// What a solve is after.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Goal {
    Equations,
    LeastSquares,
}

/// How good an iterate is. W evens out the rows, and C the columns, of a stored matrix.
#[derive(Clone, Copy)]
pub(super) struct Reading {
    /// ‖r‖ / ‖b‖, for r = b − A x.
    pub(super) residual: f64,
    /// ‖W r‖ / ‖W b‖ with the rows scaled alike, and with rows and columns balanced, where those differ from W = I.
    pub(super) weighted: [Option<f64>; 2],
    /// ‖C Aᴴ r‖ / (‖A C‖ ‖r‖), for least squares.
    pub(super) normal: Option<f64>,
    /// ‖W A C‖ ‖C⁻¹ x‖ / ‖W b‖, where the matrix's size is known. For least squares W = I.
    pub(super) growth: Option<f64>,
}

impl Reading {
    /// The largest residual with scaled rows.
    pub(super) fn scaled(self) -> Option<f64> {
        self.weighted.into_iter().flatten().max_by(f64::total_cmp)
    }

    /// The residual in the units that suit the equations best.
    pub(super) fn natural(self) -> f64 {
        self.weighted[1].or(self.weighted[0]).filter(|_| self.normal.is_none()).unwrap_or(self.residual)
    }

    /// The largest of the residuals.
    pub(super) fn worst(self) -> f64 {
        self.scaled().filter(|&scaled| scaled > self.residual || scaled.is_nan()).unwrap_or(self.residual)
    }

    /// What the tolerance applies to.
    pub(super) fn error(self) -> f64 {
        self.normal.filter(|&normal| normal < self.worst()).unwrap_or(self.worst())
    }

    /// What iterates are ranked by. Rounding in a huge row can make the plain residual of a good one exceed 1.
    pub(super) fn merit(self) -> f64 {
        if self.normal.is_some() { self.error() } else { self.natural() }
    }

    /// The relative change of the scaled A and b that would make x exact.
    pub(super) fn backward_error(self) -> Option<f64> {
        self.growth.map(|growth| (self.natural() / (growth + 1.0)).min(self.normal.unwrap_or(f64::INFINITY)))
    }

    /// Whether r, or for least squares Aᴴ r, is no larger than the rounding errors of A x make it.
    pub(super) fn is_backward_stable<T: Scalar>(self) -> bool {
        let left = self.natural() * self.normal.map_or(1.0, |normal| normal.min(1.0));
        self.growth.is_some_and(|growth| left <= ROUNDING_UNITS * epsilon::<T>() * (growth + 1.0))
    }

    /// Whether Aᴴ r is no larger than the rounding errors of b make it.
    pub(super) fn is_least_within_rounding<T: Scalar>(self, tolerance: f64) -> bool {
        let rounding = 8.0 * epsilon::<T>();
        tolerance >= rounding && self.normal.is_some_and(|normal| normal * self.residual <= rounding)
    }
}

/// Takes readings of iterates, by computing their true residuals.
pub(super) struct Gauge<'a, T: Scalar> {
    system: System<'a, T>,
    b: View<'a, T>,
    goal: Goal,
    /// The W of each of a reading's `weighted` residuals.
    weights: [Option<Powers<'a>>; 2],
    /// C, unless it is the identity.
    unknowns: Option<Powers<'a>>,
    /// ‖W A C‖ from below, if it is known.
    matrix_norm: Option<f64>,
    /// The norm of b outside the null space, plain and with each of the weights. Without a null space, the first reading
    /// finds them.
    b_norms: Option<[f64; 3]>,
    /// The part of b in the null space, and its share of ‖b‖.
    null_part: Option<(Array<T>, f64)>,
}

/// A vector, and what to scale it by before its norm is taken.
type Scaled<'v, T> = (View<'v, T>, Option<Powers<'v>>);

impl<'a, T: Scalar> Gauge<'a, T> {
    /// `r` is spare room of b's length.
    pub(super) async fn new(
        rec: &mut Recorder<'_>,
        (system, units, goal): (System<'a, T>, Option<&'a Units>, Goal),
        b: View<'a, T>,
        r: &mut Array<T>,
    ) -> Result<Self> {
        let rows = units.map(|units| &units.rows).filter(|rows| rows.spread() > 1);
        let mut weights = [rows.map(Powers::over), None];
        let (unknowns, matrix_norm) = if goal == Goal::LeastSquares {
            let (columns, spare) = (units.and_then(|units| units.columns.as_ref()), Spare::default());
            let scaling = columns.map(|columns| Scaling::of_columns(columns, &spare));
            (columns, Some(estimate_norm(rec, System { scaling, ..system }).await?))
        } else {
            weights[1] = units.and_then(|units| units.balanced.as_ref()).map(|[rows, _]| Powers::over(rows));
            let is_weighted = weights.iter().any(Option::is_some);
            (units.and_then(Units::of_unknowns), units.map(|units| if is_weighted { 1.0 } else { units.least_row() }))
        };
        let unknowns = unknowns.map(Powers::over);
        let mut gauge = Self { system, b, goal, weights, unknowns, matrix_norm, b_norms: None, null_part: None };
        if system.projects_residuals() {
            let [mut part] = system.vectors(rec)?;
            rec.copy(b, &mut *r)?;
            (0..2).try_for_each(|_| system.project(rec, r.view_mut()))?;
            dense::axpbypcz(rec, T::ONE, b, T::ZERO, &mut part, -T::ONE, &*r)?;
            let ([outside, first, second], [inside]) = (
                gauge.norms(rec, gauge.each_way(r.view())).await?,
                gauge.norms(rec, [Some((part.view(), None))]).await?,
            );
            // What is left of a b that lies in the null space is rounding errors.
            let is_nothing = outside <= 4.0 * epsilon::<T>() * inside && inside.is_finite();
            gauge.b_norms = Some([if is_nothing { 0.0 } else { outside }, first, second]);
            gauge.null_part = Some((part, if inside == 0.0 { 0.0 } else { inside / inside.hypot(outside) }));
        }
        Ok(gauge)
    }

    pub(super) fn null_part(&self) -> f64 {
        self.null_part.as_ref().map_or(0.0, |(_, share)| *share)
    }

    /// ‖b‖, once there has been a reading.
    pub(super) fn b_norm(&self) -> f64 {
        self.b_norms.map_or(f64::NAN, |norms| norms[0])
    }

    /// ‖W b‖ for the weights of [`Reading::natural`].
    pub(super) fn natural_b_norm(&self) -> f64 {
        let last = self.weights.iter().rposition(Option::is_some).filter(|_| self.goal == Goal::Equations);
        self.b_norms.map_or(f64::NAN, |norms| norms[last.map_or(0, |index| index + 1)])
    }

    /// A vector as it is, and with each of the weights that apply.
    fn each_way<'v>(&self, vector: View<'v, T>) -> [Option<Scaled<'v, T>>; 3]
    where
        'a: 'v,
    {
        let [first, second] = self.weights.map(|weights| weights.map(|weights| (vector, Some(weights))));
        [Some((vector, None)), first, second]
    }

    /// Waits once for the norms of several vectors. A vector that is `None` gets a NaN.
    async fn norms<const N: usize>(
        &self,
        rec: &mut Recorder<'_>,
        vectors: [Option<Scaled<'_, T>>; N],
    ) -> Result<[f64; N]> {
        let (reducer, mut all) = (self.system.reducer(), rec.filled(T::Real::from_parts(f64::NAN, 0.0), N)?);
        for (index, vector) in vectors.into_iter().enumerate() {
            let norm = match vector {
                None => continue,
                Some((vector, None)) => record_norm(rec, vector, reducer)?,
                Some((vector, Some(powers))) => {
                    let mut scaled = rec.scratch(vector.len())?;
                    powers.apply(rec, vector, scaled.view_mut())?;
                    record_norm(rec, scaled.view(), reducer)?
                }
            };
            rec.copy(&norm, all.slice_mut(index..=index)?)?;
        }
        let all = agreed(reducer, rec.wait_for_async(all.view()).await?)?;
        Ok(std::array::from_fn(|index| all[index].into()))
    }

    /// Computes r = b − A x afresh, and waits for its norms.
    pub(super) async fn read(&mut self, rec: &mut Recorder<'_>, x: View<'_, T>, r: &mut Array<T>) -> Result<Reading> {
        self.system.matrix.apply(rec, x, r.view_mut())?;
        dense::xpay(rec, self.b, -T::ONE, &mut *r)?;
        let ([r0, r1, r2], [b0, b1, b2]) =
            (self.each_way(r.view()), self.each_way(self.b).map(|b| b.filter(|_| self.b_norms.is_none())));
        let unknowns = self.matrix_norm.map(|_| (x, self.unknowns.map(Powers::inverse)));
        let [r0, r1, r2, b0, b1, b2, x_norm] = self.norms(rec, [r0, r1, r2, b0, b1, b2, unknowns]).await?;
        let (mut norms, b_norms) = ([r0, r1, r2], *self.b_norms.get_or_insert([b0, b1, b2]));
        // A x itself is not projected, or a wrong null space would pass. An unsymmetric matrix may reach all of b.
        if let Some((part, _)) = &self.null_part {
            dense::axpy(rec, -T::ONE, part, &mut *r)?;
            let without_part = self.norms(rec, self.each_way(r.view())).await?;
            norms = std::array::from_fn(|way| norms[way].min(without_part[way]));
            self.system.project(rec, r.view_mut())?;
        }
        let relative = |way: usize| if b_norms[way].is_finite() { norms[way] / b_norms[way] } else { f64::NAN };
        Ok(Reading {
            residual: relative(0),
            weighted: [1, 2].map(|way| self.weights[way - 1].map(|_| relative(way))),
            normal: if self.goal == Goal::LeastSquares { Some(self.normal(rec, r, norms[0]).await?) } else { None },
            growth: self.matrix_norm.map(|matrix_norm| matrix_norm * x_norm / self.natural_b_norm()),
        })
    }

    async fn normal(&self, rec: &mut Recorder<'_>, r: &Array<T>, norm: f64) -> Result<f64> {
        let matrix_norm = self.matrix_norm.unwrap_or(f64::NAN);
        if norm == 0.0 || matrix_norm == 0.0 {
            return Ok(0.0);
        }
        let (mut unit, [mut gradient]) = (rec.unwritten(r.len())?, self.system.vectors(rec)?);
        dense::axpby(rec, T::from_parts(norm.recip(), 0.0), r, T::ZERO, &mut unit)?;
        self.system.multiply_back(rec, unit.view(), gradient.view_mut())?;
        if let Some(powers) = self.unknowns {
            powers.scale(rec, gradient.view_mut())?;
        }
        let gradient = norm_of(rec, gradient.view(), self.system.reducer()).await?;
        Ok(if matrix_norm.is_finite() && norm.is_finite() { gradient / matrix_norm } else { f64::NAN })
    }

    /// Waits for how far apart two iterates are, in the terms of [`Reading::growth`].
    pub(super) async fn distance(&self, rec: &mut Recorder<'_>, x: View<'_, T>, other: View<'_, T>) -> Result<f64> {
        let Some(matrix_norm) = self.matrix_norm else { return Ok(f64::NAN) };
        let mut step = rec.scratch(x.len())?;
        dense::axpbypcz(rec, T::ONE, x, T::ZERO, &mut step, -T::ONE, other)?;
        let [norm] = self.norms(rec, [Some((step.view(), self.unknowns.map(Powers::inverse)))]).await?;
        Ok(matrix_norm * norm / self.natural_b_norm())
    }
}
