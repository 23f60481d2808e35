//! Conversions from and to faer's sparse matrices.

use ::faer::Index;
use ::faer::sparse::{
    SparseColMat, SparseColMatRef, SparseRowMat, SparseRowMatRef, SymbolicSparseColMat, SymbolicSparseRowMat,
};
use ::faer::traits::SignedIndex;

use super::compressed::{Major, check_index, compressed};
use crate::io::Triplets;
use crate::{Error, Result, Scalar};

impl<I: Index, T: Scalar> TryFrom<SparseColMatRef<'_, I, T>> for Triplets<T> {
    type Error = Error;

    fn try_from(matrix: SparseColMatRef<'_, I, T>) -> Result<Self> {
        let entries = matrix.triplet_iter().map(|entry| (entry.row, entry.col, *entry.val));
        Self::from_entries(matrix.nrows(), matrix.ncols(), entries)
    }
}

impl<I: Index, T: Scalar> TryFrom<SparseRowMatRef<'_, I, T>> for Triplets<T> {
    type Error = Error;

    fn try_from(matrix: SparseRowMatRef<'_, I, T>) -> Result<Self> {
        let entries = matrix.triplet_iter().map(|entry| (entry.row, entry.col, *entry.val));
        Self::from_entries(matrix.nrows(), matrix.ncols(), entries)
    }
}

macro_rules! owned {
    ($($matrix:ident, $symbolic:ident, $major:ident;)*) => {$(
        impl<I: Index, T: Scalar> TryFrom<&$matrix<I, T>> for Triplets<T> {
            type Error = Error;

            fn try_from(matrix: &$matrix<I, T>) -> Result<Self> {
                matrix.as_ref().try_into()
            }
        }

        impl<I: Index, T: Scalar> TryFrom<&Triplets<T>> for $matrix<I, T> {
            type Error = Error;

            fn try_from(matrix: &Triplets<T>) -> Result<Self> {
                let (rows, columns) = (matrix.rows(), matrix.columns());
                // faer keeps an index's top bit free.
                check_index(rows.max(columns).max(matrix.entries()), Some(I::Signed::MAX.zx()))?;
                let (offsets, indices, values) = compressed(matrix, Major::$major, I::truncate, I::truncate)?;
                Ok(Self::new($symbolic::new_checked(rows, columns, offsets, None, indices), values))
            }
        }
    )*};
}

owned! {
    SparseColMat, SymbolicSparseColMat, Columns;
    SparseRowMat, SymbolicSparseRowMat, Rows;
}
