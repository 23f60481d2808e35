//! Dense factors of a sparse matrix, whose rows and columns are scaled alike first.

use crate::error::check_limit;
use crate::solve::auto::scale_for;
use crate::sparse::Csr;
use crate::sparse::ordering::Matching;
use crate::{Array, Operator, Recorder, Result, Scalar, View, ViewMut, dense};

/// The inverse of A as C F R. The diagonal R and C scale its rows and columns, and the factors F invert R A C.
pub(super) struct DenseFactors<T: Scalar, F> {
    factors: F,
    row_scales: Array<T>,
    column_scales: Array<T>,
}

impl<T: Scalar, F> DenseFactors<T, F> {
    /// `factor` gets every entry, column by column.
    pub(super) fn new(matrix: &Csr<T>, factor: impl FnOnce(&Array<T>) -> Result<F>) -> Result<Self> {
        let (gpu, rows) = (matrix.gpu(), matrix.rows());
        let bytes = (rows as u64).pow(2).saturating_mul(size_of::<T>() as u64);
        check_limit(format_args!("bytes of a dense {rows} x {rows} matrix"), bytes, gpu.capabilities().binding_bytes)?;
        let entries = matrix.to_triplets()?;
        // Without a matching the matrix is singular or not finite, and factoring says where.
        let powers_of_two = |scales: &[f64]| Vec::from_iter(scales.iter().map(|scale| scale_for(scale.recip())));
        let (row_scales, column_scales) = match Matching::new(&entries) {
            Ok(matching) => (powers_of_two(&matching.row_scales), powers_of_two(&matching.column_scales)),
            Err(_) => (vec![1.0; rows], vec![1.0; rows]),
        };
        let mut written_out = crate::io::zeros(rows * rows)?;
        for (row, column, value) in entries.iter() {
            let value = value.to_complex() * row_scales[row] * column_scales[column];
            written_out[column * rows + row] = T::from_parts(value.re, value.im);
        }
        let upload =
            |scales: &[f64]| gpu.upload(&Vec::from_iter(scales.iter().map(|&scale| T::from_parts(scale, 0.0))));
        Ok(Self {
            factors: factor(&gpu.upload(&written_out)?)?,
            row_scales: upload(&row_scales)?,
            column_scales: upload(&column_scales)?,
        })
    }
}

impl<T: Scalar, F: Operator<T>> Operator<T> for DenseFactors<T, F> {
    fn rows(&self) -> usize {
        self.factors.rows()
    }

    fn columns(&self) -> usize {
        self.factors.columns()
    }

    fn apply(&self, rec: &mut Recorder<'_>, x: View<'_, T>, mut y: ViewMut<'_, T>) -> Result<()> {
        let mut scaled = rec.scratch(x.len())?;
        dense::multiply(rec, &self.row_scales, x, &mut scaled)?;
        self.factors.apply(rec, scaled.view(), y.view_mut())?;
        dense::multiply_in_place(rec, &self.column_scales, y)
    }
}
