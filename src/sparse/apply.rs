//! The products of matrices and vectors, and matrices as operators.

use super::product::terms::{Term, Terms};
use super::product::{Operands, Values};
use super::{Csr, Matrix, Value};
use crate::operator::{ApplyWithDot, Fusion, Stored};
use crate::{Operator, Recorder, Result, Scalar, View, ViewMut};

impl<T: Value> Csr<T> {
    fn terms(&self) -> Result<Terms<'_, T>> {
        Term::of_csr(&self.pattern, Values::Full(self.values())).map(Terms)
    }
}

impl<T: Value> Matrix<T> {
    fn terms(&self) -> Result<Terms<'_, T>> {
        let mut all = Vec::new();
        for summand in &self.summands {
            all.append(&mut summand.terms()?);
        }
        Ok(Terms(all))
    }
}

/// Gives each type of matrix its products, from its methods `terms` and `multiply_block`.
macro_rules! products {
    ($($matrix:ident),*) => {$(
        impl<T: Value> $matrix<T> {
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
                self.terms()?.multiply(rec, operands)
            }

            /// The same for an `x` and a `y` that each hold `vectors` vectors, one after another. A [`Csr`] with even
            /// rows is read once for every four of them.
            pub fn multiply_add_block<'v>(
                &self,
                rec: &mut Recorder<'_>,
                vectors: usize,
                alpha: T,
                x: impl Into<View<'v, T>>,
                beta: T,
                y: impl Into<ViewMut<'v, T>>,
            ) -> Result<()> {
                self.multiply_block(rec, vectors, Operands { alpha, x: x.into(), beta, y: y.into() })
            }
        }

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

            fn stored(&self) -> Option<&dyn Stored> {
                Some(self)
            }
        }

        impl<T: Scalar> ApplyWithDot<T> for $matrix<T> {
            fn shares(&self) -> usize {
                self.terms().ok().and_then(|terms| terms.dot_shares(self.gpu())).unwrap_or(0)
            }

            fn apply_with_dot(
                &self,
                rec: &mut Recorder<'_>,
                x: View<'_, T>,
                y: ViewMut<'_, T>,
                shares: ViewMut<'_, T::Real>,
                stop: View<'_, u32>,
            ) -> Result<()> {
                self.terms()?.multiply_with_dot(rec, Operands::plain(x, y), shares, stop)
            }
        }
    )*};
}

products!(Csr, Matrix);
