//! Finding out whether the rounding errors of a fit's heavy rows have hidden its light ones.
//!
//! No residual shows that. But if x is disturbed and solved for again, a row that is hidden doesn't get its value back.

use super::sums::norm_of;
use super::system::System;
use crate::scalar::epsilon;
use crate::solve::units::{Powers, Units};
use crate::{Array, Recorder, Result, Scalar, View, dense};

/// The fraction of a disturbance that may be left.
const LARGEST_REMNANT: f64 = 1e-3;

/// Where heavy rows contradict each other, the error grows with the square of their weight. It shows from here on.
const CONTRADICTORY_WEIGHT: f64 = 8192.0;

/// The most by which rows that can be met may outweigh the others, and be sure not to hide them.
pub(in crate::solve) fn safe_weight<T: Scalar>() -> f64 {
    epsilon::<T>().powf(-0.4)
}

pub(super) fn are_uneven<T: Scalar>(units: &Units) -> bool {
    f64::from(units.rows.spread()).exp2() > safe_weight::<T>().min(CONTRADICTORY_WEIGHT)
}

pub(super) struct Disturbance<'a, T: Scalar> {
    system: System<'a, T>,
    units: &'a Units,
    /// What it has done to A x, with the rows scaled alike.
    size: f64,
}

impl<'a, T: Scalar> Disturbance<'a, T> {
    /// Also returns x with a random change, of about its own size, in the natural units of each unknown.
    pub(super) async fn new(
        rec: &mut Recorder<'_>,
        (system, units): (System<'a, T>, &'a Units),
        (b, x): (View<'_, T>, View<'_, T>),
    ) -> Result<(Self, Array<T>)> {
        let ([mut disturbed], mut this) = (system.vectors(rec)?, Self { system, units, size: 0.0 });
        system.randomise(rec, 0, disturbed.view_mut())?;
        if let Some(columns) = Units::natural_columns(rec, system.matrix).await? {
            Powers::over(&columns).scale(rec, disturbed.view_mut())?;
        }
        // An x of zero may be what is wrong.
        let least = norm_of(rec, b, system.reducer()).await? / units.largest_row();
        this.size = this.effect(rec, x).await?.max(least);
        let factor = this.size / this.effect(rec, disturbed.view()).await?;
        dense::xpay(rec, x, T::from_parts(factor, 0.0), &mut disturbed)?;
        rec.flush()?;
        Ok((this, disturbed))
    }

    /// Waits for whether a solve from the disturbed vector has come back to x in every row.
    pub(super) async fn is_undone(&self, rec: &mut Recorder<'_>, x: View<'_, T>, mut again: Array<T>) -> Result<bool> {
        dense::axpy(rec, -T::ONE, x, &mut again)?;
        Ok(self.effect(rec, again.view()).await? <= LARGEST_REMNANT * self.size)
    }

    /// Waits for ‖A v‖ with the rows scaled alike.
    async fn effect(&self, rec: &mut Recorder<'_>, vector: View<'_, T>) -> Result<f64> {
        let mut image = rec.unwritten(self.system.matrix.rows())?;
        self.system.matrix.apply(rec, vector, image.view_mut())?;
        Powers::over(&self.units.rows).scale(rec, image.view_mut())?;
        norm_of(rec, image.view(), self.system.reducer()).await
    }
}
