//! The products of matrices and vectors, and matrices as operators.

use super::product::rows::Rows;
use super::product::{Operands, Schedule, Values, multiply};
use super::{Csr, Matrix, Value};
use crate::operator::{ApplyWithDot, Fusion};
use crate::{Error, Operator, Recorder, Result, Scalar, View, ViewMut};

impl<T: Value> Csr<T> {
    /// Records y = alpha A x + beta y. With beta = 0, y is not read.
    pub fn multiply_add<'v>(
        &self,
        rec: &mut Recorder<'_>,
        alpha: T,
        x: impl Into<View<'v, T>>,
        beta: T,
        y: impl Into<ViewMut<'v, T>>,
    ) -> Result<()> {
        let operands = Operands { alpha, x: x.into(), beta, y: y.into() };
        operands.check(self.rows(), self.columns())?;
        multiply(rec, self.pattern.schedule(T::WGSL)?, Values::Full(self.values()), operands)
    }

    /// The product by rows, if one launch of it is all there is to do.
    fn by_rows(&self) -> Option<(Rows<'_>, Values<'_, T>)> {
        Some((self.pattern.even_rows()?, Values::Full(self.values())))
    }
}

impl<T: Value> Matrix<T> {
    /// Records y = alpha A x + beta y. With beta = 0, y is not read.
    pub fn multiply_add<'v>(
        &self,
        rec: &mut Recorder<'_>,
        alpha: T,
        x: impl Into<View<'v, T>>,
        beta: T,
        y: impl Into<ViewMut<'v, T>>,
    ) -> Result<()> {
        let mut operands = Operands { alpha, x: x.into(), beta, y: y.into() };
        operands.check(self.rows(), self.columns())?;
        self.parts.iter().try_for_each(|part| {
            let (schedule, values) = part.product()?;
            multiply(rec, schedule, values, operands.next_term())
        })
    }

    /// The product by rows, if one launch of it is all there is to do.
    fn by_rows(&self) -> Option<(Rows<'_>, Values<'_, T>)> {
        let [only] = self.parts.as_slice() else { return None };
        match only.product() {
            Ok((Schedule::Rows(rows), values)) => Some((rows, values)),
            _ => None,
        }
    }
}

macro_rules! operator {
    ($($matrix:ident),*) => {$(
        impl<T: Scalar> Operator<T> for $matrix<T> {
            fn rows(&self) -> usize {
                self.rows()
            }

            fn columns(&self) -> usize {
                self.columns()
            }

            fn apply(&self, rec: &mut Recorder<'_>, x: View<'_, T>, y: ViewMut<'_, T>) -> Result<()> {
                self.multiply_add(rec, T::ONE, x, T::ZERO, y)
            }

            fn fusion(&self) -> Fusion<'_, T> {
                if self.shares() > 0 { Fusion::Dot(self) } else { Fusion::None }
            }
        }

        impl<T: Scalar> ApplyWithDot<T> for $matrix<T> {
            fn shares(&self) -> usize {
                self.by_rows().and_then(|(rows, _)| rows.dot_shares(self.gpu(), self.rows())).unwrap_or(0)
            }

            fn apply_with_dot(
                &self,
                rec: &mut Recorder<'_>,
                x: View<'_, T>,
                y: ViewMut<'_, T>,
                shares: ViewMut<'_, T::Real>,
                stop: View<'_, u32>,
            ) -> Result<()> {
                let (rows, values) = self.by_rows().ok_or_else(|| Error::invalid("this product cannot be fused"))?;
                rows.multiply_with_dot(rec, values, Operands::plain(x, y), shares, stop)
            }
        }
    )*};
}

operator!(Csr, Matrix);
