//! The true residual, which alone decides whether a solve has succeeded.

use super::spectrum::estimate_norm;
use super::sums::{norm_of, record_norm};
use super::system::System;
use crate::scalar::epsilon;
use crate::solve::basis::agreed;
use crate::{Array, Recorder, Result, Scalar, View, dense};

/// How good an iterate is.
#[derive(Clone, Copy)]
pub(super) struct Reading {
    /// ‖b − A x‖ / ‖b‖
    pub(super) residual: f64,
    /// ‖Aᴴ r‖ / (‖A‖ ‖r‖), for least squares.
    pub(super) normal: Option<f64>,
}

impl Reading {
    /// What the tolerance applies to.
    pub(super) fn error(self) -> f64 {
        self.normal.filter(|&normal| normal < self.residual).unwrap_or(self.residual)
    }

    /// Whether Aᴴ r is no larger than the rounding errors of r make it.
    pub(super) fn is_least_within_rounding<T: Scalar>(self, tolerance: f64) -> bool {
        let rounding = 8.0 * epsilon::<T>();
        tolerance >= rounding && self.normal.is_some_and(|normal| normal * self.residual <= rounding)
    }
}

pub(super) struct Gauge<'a, T: Scalar> {
    system: System<'a, T>,
    b: View<'a, T>,
    /// The norm of b outside the null space. Without a null space, the first reading finds it.
    pub(super) b_norm: f64,
    /// The part of b in the null space, and its share of ‖b‖.
    null_part: Option<(Array<T>, f64)>,
    /// For least squares, an estimate of ‖A‖ from below.
    matrix_norm: Option<f64>,
}

impl<'a, T: Scalar> Gauge<'a, T> {
    /// `r` is spare room of b's length.
    pub(super) async fn new(
        rec: &mut Recorder<'_>,
        system: System<'a, T>,
        b: View<'a, T>,
        r: &mut Array<T>,
    ) -> Result<Self> {
        let matrix_norm = if system.adjoint.is_some() { Some(estimate_norm(rec, system).await?) } else { None };
        let mut gauge = Self { system, b, b_norm: f64::NAN, null_part: None, matrix_norm };
        if system.projects_residuals() {
            let [mut part] = system.vectors(rec)?;
            rec.copy(b, &mut *r)?;
            (0..2).try_for_each(|_| system.project(rec, r.view_mut()))?;
            dense::axpbypcz(rec, T::ONE, b, T::ZERO, &mut part, -T::ONE, &*r)?;
            let [inside, outside] =
                [norm_of(rec, part.view(), system.parts()).await?, norm_of(rec, r.view(), system.parts()).await?];
            // What is left of a b that lies in the null space is rounding errors.
            gauge.b_norm = if outside <= 4.0 * epsilon::<T>() * inside && inside.is_finite() { 0.0 } else { outside };
            gauge.null_part = Some((part, if inside == 0.0 { 0.0 } else { inside / inside.hypot(outside) }));
        }
        Ok(gauge)
    }

    pub(super) fn null_part(&self) -> f64 {
        self.null_part.as_ref().map_or(0.0, |(_, share)| *share)
    }

    /// Computes r = b − A x afresh, and waits for its norm.
    pub(super) async fn read(&mut self, rec: &mut Recorder<'_>, x: View<'_, T>, r: &mut Array<T>) -> Result<Reading> {
        let (system, parts) = (self.system, self.system.parts());
        let b_norm = self
            .b_norm
            .is_nan()
            .then(|| record_norm(rec, self.b, parts).and_then(|norm| rec.read(&norm)))
            .transpose()?;
        system.matrix.apply(rec, x, r.view_mut())?;
        dense::xpay(rec, self.b, -T::ONE, &mut *r)?;
        let mut norm = norm_of(rec, r.view(), parts).await?;
        if let Some(b_norm) = b_norm {
            self.b_norm = agreed(parts, b_norm.wait_async().await?)?[0].into();
        }
        // A x itself is not projected, or a wrong null space would pass. An unsymmetric matrix may reach all of b.
        if let Some((part, _)) = &self.null_part {
            dense::axpy(rec, -T::ONE, part, &mut *r)?;
            norm = norm.min(norm_of(rec, r.view(), parts).await?);
            system.project(rec, r.view_mut())?;
        }
        let normal = match self.matrix_norm {
            Some(matrix_norm) => Some(self.normal(rec, r, norm, matrix_norm).await?),
            None => None,
        };
        Ok(Reading { residual: if self.b_norm.is_finite() { norm / self.b_norm } else { f64::NAN }, normal })
    }

    async fn normal(&self, rec: &mut Recorder<'_>, r: &Array<T>, norm: f64, matrix_norm: f64) -> Result<f64> {
        if norm == 0.0 || matrix_norm == 0.0 {
            return Ok(0.0);
        }
        let (mut unit, [mut gradient]) = (rec.unwritten(r.len())?, self.system.vectors(rec)?);
        dense::axpby(rec, T::from_parts(norm.recip(), 0.0), r, T::ZERO, &mut unit)?;
        self.system.multiply_back(rec, unit.view(), gradient.view_mut())?;
        let gradient = norm_of(rec, gradient.view(), self.system.parts()).await?;
        Ok(if matrix_norm.is_finite() && norm.is_finite() { gradient / matrix_norm } else { f64::NAN })
    }
}
