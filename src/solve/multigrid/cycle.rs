//! V, W and K cycles.

use super::Cycle;
use super::hierarchy::{Hierarchy, Level};
use super::quotient::Quotient;
use crate::{Array, Operator, Recorder, Result, Scalar, View, ViewMut, dense};

impl<T: Scalar> Hierarchy<T> {
    /// Records x ≈ A⁻¹ b on the level at this depth.
    pub(super) fn cycle(
        &self,
        rec: &mut Recorder<'_>,
        depth: usize,
        b: View<'_, T>,
        mut x: ViewMut<'_, T>,
    ) -> Result<()> {
        let Some(Level { matrix, smoother, transfer }) = self.levels.get(depth) else {
            if let Some(coarsest) = &self.coarsest {
                coarsest.inverse.apply(rec, b, x)?;
            }
            return Ok(());
        };
        let (matrix, mut spare) = (matrix.operator(), rec.scratch(b.len())?);
        smoother.smooth(rec, matrix, (b, x.view_mut()), &mut spare, true)?;
        if let Some(transfer) = transfer {
            matrix.apply(rec, x.view(), spare.view_mut())?;
            dense::xpay(rec, b, -T::ONE, &mut spare)?;
            let (mut residual, mut correction) =
                (rec.scratch(self.rows(depth + 1))?, rec.scratch(self.rows(depth + 1))?);
            transfer.restriction.apply(rec, spare.view(), residual.view_mut())?;
            self.correct(rec, depth + 1, &mut residual, &mut correction)?;
            transfer.prolongation.multiply_add(rec, T::ONE, &correction, T::ONE, x.view_mut())?;
        }
        smoother.smooth(rec, matrix, (b, x), &mut spare, false)
    }

    /// Records one or two cycles on a coarse level. It may overwrite the residual.
    fn correct(&self, rec: &mut Recorder<'_>, depth: usize, residual: &mut Array<T>, x: &mut Array<T>) -> Result<()> {
        let len = residual.len();
        let Some(Level { matrix, .. }) = self.levels.get(depth).filter(|_| self.repeated.contains(&depth)) else {
            return self.cycle(rec, depth, residual.view(), x.view_mut());
        };
        let (matrix, mut second) = (matrix.operator(), rec.scratch(len)?);
        if self.cycle != Cycle::K {
            self.cycle(rec, depth, residual.view(), x.view_mut())?;
            matrix.apply(rec, x.view(), second.view_mut())?;
            dense::axpy(rec, -T::ONE, &second, &mut *residual)?;
            self.cycle(rec, depth, residual.view(), second.view_mut())?;
            return dense::axpy(rec, T::ONE, &second, x);
        }

        // Two steps of flexible CG (Notay and Vassilevski, 2008).
        let (mut first, mut image, mut quotient) = (rec.scratch(len)?, rec.scratch(len)?, Quotient::new(rec)?);
        self.cycle(rec, depth, residual.view(), first.view_mut())?;
        matrix.apply(rec, first.view(), image.view_mut())?;
        quotient.set(rec, &first, residual, Some(&image))?;
        rec.fill(&mut *x, T::ZERO)?;
        quotient.add(rec, T::ONE, &first, x)?;
        quotient.add(rec, -T::ONE, &image, residual)?;

        self.cycle(rec, depth, residual.view(), second.view_mut())?;
        let mut second_image = rec.scratch(len)?;
        matrix.apply(rec, second.view(), second_image.view_mut())?;
        quotient.set(rec, &first, &second_image, None)?;
        quotient.add(rec, -T::ONE, &first, &mut second)?;
        quotient.add(rec, -T::ONE, &image, &mut second_image)?;
        quotient.set(rec, &second, residual, Some(&second_image))?;
        quotient.add(rec, T::ONE, &second, x)
    }
}
