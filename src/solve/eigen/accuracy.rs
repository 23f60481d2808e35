//! When an eigenvalue counts as found.

use crate::gpu::block_on;
use crate::scalar::epsilon;
use crate::solve::distributed::agreed;
use crate::solve::krylov::System;
use crate::solve::units::Units;
use crate::{Recorder, Result, Scalar};

/// Computing a residual leaves up to this many rounding units of the terms of A x.
const RESIDUAL_UNITS: f64 = 32.0;

/// The Rayleigh quotient of a null vector comes out within this many.
const VALUE_UNITS: f64 = 4.0;

/// A zero means nothing unless its bound is at most this fraction of a typical row's size.
const ZERO_FRACTION: f64 = 1e-3;

/// The number of rows whose sizes are sampled.
const SAMPLE: usize = 4096;

/// A Ritz pair.
#[derive(Clone, Copy)]
pub(super) struct Pair {
    pub(super) value: f64,
    /// ‖A x − λ x‖
    pub(super) residual: f64,
    /// About the norm that A x would have if its terms didn't cancel.
    pub(super) terms: f64,
}

#[derive(Clone, Copy)]
pub(super) struct Accuracy {
    tolerance: f64,
    epsilon: f64,
    /// The size of the median row.
    typical: f64,
    /// The least that a vector's terms count as. Those of an empty row's unit vector are 0.
    least_terms: f64,
}

impl Accuracy {
    pub(super) fn new<T: Scalar>(
        rec: &mut Recorder<'_>,
        system: System<'_, T>,
        units: Option<&Units>,
        tolerance: f64,
    ) -> Result<Self> {
        let ([mut x, mut y], rows) = (system.vectors(rec)?, system.matrix.rows());
        system.randomise(rec, 0, x.view_mut())?;
        system.matrix.apply(rec, x.view(), y.view_mut())?;
        let step = rows.div_ceil(SAMPLE).max(1);
        let places = rec.strided(0, step, rows.div_ceil(step))?;
        let sample = rec.gathered(y.view(), places.view())?;
        let sample = block_on(rec.wait_for_async(sample.view()))?;
        // The random entries are about a quarter in size.
        let mut sizes: Vec<_> =
            sample.iter().map(|entry| 4.0 * entry.to_complex().norm()).filter(|&size| size > 0.0).collect();
        sizes.sort_by(f64::total_cmp);
        let [least, typical] = [0, sizes.len() / 2].map(|index| sizes.get(index).copied());
        let stored = units.map(Units::least_row);
        let sizes = [stored.or(least), typical.or(stored)].map(|size| size.unwrap_or(0.0));
        let sizes = agreed(system.reducer(), sizes.to_vec())?;
        Ok(Self::of_sizes::<T>(tolerance, sizes[0], sizes[1]))
    }

    /// From the sizes of the least row and of the median one.
    pub(super) fn of_sizes<T: Scalar>(tolerance: f64, least: f64, typical: f64) -> Self {
        let epsilon = epsilon::<T>();
        // Most rows may be huge, as where a body is masked out of a grid.
        Self { tolerance, epsilon, typical, least_terms: typical.min(least / (64.0 * epsilon.sqrt())) }
    }

    /// A rounding unit of the terms of A x.
    pub(super) fn unit(&self, pair: Pair) -> f64 {
        self.epsilon * pair.terms.max(self.least_terms)
    }

    /// The residual that rounding alone can leave.
    pub(super) fn floor(&self, pair: Pair) -> f64 {
        RESIDUAL_UNITS * self.unit(pair)
    }

    /// Whether rounding alone can account for the value.
    pub(super) fn is_zero(&self, pair: Pair) -> bool {
        pair.value.abs() <= VALUE_UNITS * self.unit(pair) && pair.residual >= self.tolerance.sqrt() * pair.value.abs()
    }

    /// What the tolerance applies to: the residual over the value, or less where rounding keeps that up.
    ///
    /// The error of a value is about the square of its relative residual, which may therefore be the tolerance's root.
    pub(super) fn error(&self, pair: Pair) -> f64 {
        self.error_as(pair, self.is_zero(pair))
    }

    /// The [`error`](Self::error), for a caller that knows better whether the value is zero.
    pub(super) fn error_as(&self, pair: Pair, is_zero: bool) -> f64 {
        let size = pair.value.abs();
        let most = if is_zero { ZERO_FRACTION * self.typical } else { self.tolerance.sqrt() * size };
        let by_rounding = self.floor(pair).min(most) / self.tolerance.max(self.epsilon);
        pair.residual / size.max(by_rounding).max(f64::MIN_POSITIVE)
    }

    /// The [`error`](Self::error) of a residual that rounding has been seen to keep up, however small its own terms are.
    pub(super) fn error_at_floor(&self, pair: Pair) -> f64 {
        self.tolerance.sqrt() * pair.residual / pair.value.abs().max(f64::MIN_POSITIVE)
    }
}
