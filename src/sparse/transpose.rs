//! Transposes and adjoints, and their products.

use super::pattern::Pattern;
use super::product::{Operands, Values, multiply};
use super::select::Taken;
use super::{Csr, Value};
use crate::gpu::{Kernel, block_on};
use crate::primitives::gather;
use crate::{Recorder, Result, View, ViewMut};

pub(super) static CONJUGATE: Kernel = Kernel::new("sparse/edit/conjugate");

impl<T: Value> Csr<T> {
    /// The transpose, as a matrix of its own.
    ///
    /// ```
    /// use lanework::{io::Triplets, sparse::Csr};
    ///
    /// let gpu = lanework::Gpu::open()?;
    /// // [[1, 2], [3, 0]]
    /// let a = Csr::new(&gpu, &Triplets::from_csr(2, &[0, 2, 3], &[0, 1, 0], &[1.0f32, 2.0, 3.0])?)?;
    /// assert_eq!(a.transpose()?.values().to_vec()?, [1.0, 3.0, 2.0]);
    /// # Ok::<(), lanework::Error>(())
    /// ```
    pub fn transpose(&self) -> Result<Self> {
        block_on(self.transpose_async())
    }

    /// [`transpose`](Self::transpose) for [a browser](crate#in-a-browser).
    pub async fn transpose_async(&self) -> Result<Self> {
        self.flipped(false).await
    }

    /// The conjugate transpose, as a matrix of its own.
    pub fn adjoint(&self) -> Result<Self> {
        block_on(self.adjoint_async())
    }

    /// [`adjoint`](Self::adjoint) for [a browser](crate#in-a-browser).
    pub async fn adjoint_async(&self) -> Result<Self> {
        self.flipped(true).await
    }

    /// Records y = alpha Aᵀ x + beta y, with the values that A has by then. With beta = 0, y is not read.
    ///
    /// The first call transposes the pattern and keeps that, at 8 bytes an entry. Every call gathers the values, so
    /// for many products with the same values, [`transpose`](Self::transpose) is faster.
    pub fn transpose_multiply_add<'v>(
        &self,
        rec: &mut Recorder<'_>,
        alpha: T,
        x: impl Into<View<'v, T>>,
        beta: T,
        y: impl Into<ViewMut<'v, T>>,
    ) -> Result<()> {
        self.multiply_flipped(rec, false, Operands { alpha, x: x.into(), beta, y: y.into() })
    }

    /// Like [`transpose_multiply_add`](Self::transpose_multiply_add), with the conjugate transpose.
    pub fn adjoint_multiply_add<'v>(
        &self,
        rec: &mut Recorder<'_>,
        alpha: T,
        x: impl Into<View<'v, T>>,
        beta: T,
        y: impl Into<ViewMut<'v, T>>,
    ) -> Result<()> {
        self.multiply_flipped(rec, true, Operands { alpha, x: x.into(), beta, y: y.into() })
    }

    async fn flipped(&self, conjugated: bool) -> Result<Self> {
        let mut rec = self.gpu().record();
        let mut values = rec.unwritten(self.entries())?;
        let Taken { offsets, columns, sources } = self.pattern.transpose(&mut rec)?;
        self.gather_values(&mut rec, sources.view(), conjugated, values.view_mut())?;
        Ok(Self { pattern: Pattern::measured(&mut rec, self.rows(), offsets, columns).await?, values })
    }

    fn multiply_flipped(&self, rec: &mut Recorder<'_>, conjugated: bool, operands: Operands<'_, T>) -> Result<()> {
        operands.check(self.columns(), self.rows())?;
        let ((pattern, order), mut values) = (self.pattern.kept_transpose()?, rec.scratch(self.entries())?);
        self.gather_values(rec, order.view(), conjugated, values.view_mut())?;
        multiply(rec, pattern.schedule(T::WGSL)?, Values::Full(values.view()), operands)
    }

    fn gather_values(
        &self,
        rec: &mut Recorder<'_>,
        order: View<'_, u32>,
        conjugated: bool,
        mut values: ViewMut<'_, T>,
    ) -> Result<()> {
        gather(rec, &self.values, order, &mut values)?;
        if !conjugated || T::WGSL.part.is_none() {
            return Ok(());
        }
        let launch = rec.launch(CONJUGATE.plain()).param("element_words", size_of::<T>() as u32 / 4);
        launch.write("words", values.cast::<u32>()).invocations(order.len())
    }
}
