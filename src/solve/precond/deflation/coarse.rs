//! A matrix as the deflation vectors see it.

use super::inverse;
use crate::dense::Inverse;
use crate::sparse::{Csr, Format, Matrix};
use crate::{Array, Operator, Recorder, Result, Scalar};

/// Vectors with more entries than this in an average row are multiplied one by one, and not as a sparse matrix.
const MOST_SPARSE_ROW: usize = 4;

pub(super) struct CoarseSpace<T: Scalar> {
    pub(super) z: Matrix<T>,
    pub(super) z_adjoint: Csr<T>,
    pub(super) a_z: Matrix<T>,
    pub(super) z_adjoint_a: Csr<T>,
    /// Of Zᴴ A Z.
    pub(super) inverse: Inverse<T>,
}

impl<T: Scalar> CoarseSpace<T> {
    pub(super) fn new(a: &Csr<T>, z: &Csr<T>) -> Result<Self> {
        a.check_finite()?;
        // Products with Z on the right have short rows, which are fast. Inside a subdomain their terms often cancel.
        let a_z = a.multiply(z)?.drop_small(0.0)?;
        let z_adjoint_a = a.adjoint()?.multiply(z)?.drop_small(0.0)?.adjoint()?;
        let (z_adjoint, rec) = (z.adjoint()?, &mut a.gpu().record());

        let (diagonal, mut weighted) = (a.own_diagonal(rec)?, z.with_values(z.values())?);
        weighted.scale_rows(rec, &diagonal)?;
        rec.flush()?;
        let (coarse, terms) = (dense_product(rec, &z_adjoint, &a_z)?, dense_product(rec, &z_adjoint, &weighted)?);
        let places = rec.strided(0, z.columns() + 1, z.columns())?;
        let sizes = rec.gathered(terms.view(), places.view())?;
        let sizes = rec.wait_for(sizes.view())?;
        let inverse = inverse::of(rec, coarse, &sizes)?;
        Ok(Self {
            z: Matrix::new(z, Format::Auto)?,
            z_adjoint,
            a_z: a_z.into_format(Format::Auto)?,
            z_adjoint_a,
            inverse,
        })
    }
}

/// The product of a wide matrix and a tall one, column by column. The work is submitted.
pub(super) fn dense_product<T: Scalar>(rec: &mut Recorder<'_>, wide: &Csr<T>, tall: &Csr<T>) -> Result<Array<T>> {
    let count = wide.rows();
    let is_sparse = wide.entries() <= MOST_SPARSE_ROW * wide.columns();
    let sparse = is_sparse.then(|| wide.multiply(tall)).transpose()?;
    let (mut product, mut column) = (rec.unwritten(count * count)?, rec.unwritten(tall.rows())?);
    for index in 0..count {
        let output = product.slice_mut(index * count..(index + 1) * count)?;
        if let Some(sparse) = &sparse {
            sparse.column(rec, index, output)?;
        } else {
            tall.column(rec, index, &mut column)?;
            wide.apply(rec, column.view(), output)?;
        }
    }
    rec.flush()?;
    Ok(product)
}
