//! Conversions from and to sprs's sparse matrices.

use std::ops::Deref;

use ::sprs::{CsMatBase, CsMatI, SpIndex, TriMatI};

use super::compressed::{Major, check_index, compressed};
use crate::io::Triplets;
use crate::{Error, Result, Scalar};

impl<T: Scalar, I: SpIndex, P: SpIndex, Offsets, Indices, Values> TryFrom<&CsMatBase<T, I, Offsets, Indices, Values, P>>
    for Triplets<T>
where
    Offsets: Deref<Target = [P]>,
    Indices: Deref<Target = [I]>,
    Values: Deref<Target = [T]>,
{
    type Error = Error;

    fn try_from(matrix: &CsMatBase<T, I, Offsets, Indices, Values, P>) -> Result<Self> {
        let entries = matrix.iter().map(|(&value, (row, column))| (row.index(), column.index(), value));
        Self::from_entries(matrix.rows(), matrix.cols(), entries)
    }
}

impl<T: Scalar, I: SpIndex> TryFrom<&TriMatI<T, I>> for Triplets<T> {
    type Error = Error;

    fn try_from(matrix: &TriMatI<T, I>) -> Result<Self> {
        let entries = matrix.triplet_iter().map(|(&value, (row, column))| (row.index(), column.index(), value));
        Self::from_entries(matrix.rows(), matrix.cols(), entries)
    }
}

/// The result is stored by rows.
impl<T: Scalar, I: SpIndex, P: SpIndex> TryFrom<&Triplets<T>> for CsMatI<T, I, P> {
    type Error = Error;

    fn try_from(matrix: &Triplets<T>) -> Result<Self> {
        check_index(matrix.rows().max(matrix.columns()), I::max_value().try_index())?;
        check_index(matrix.entries().max(matrix.rows() + 1), P::max_value().try_index())?;
        let (offsets, indices, values) = compressed(matrix, Major::Rows, P::from_usize, I::from_usize)?;
        let shape = (matrix.rows(), matrix.columns());
        Self::try_new(shape, offsets, indices, values).map_err(|(.., error)| Error::invalid(format!("sprs: {error}")))
    }
}

impl<T: Scalar, I: SpIndex> TryFrom<&Triplets<T>> for TriMatI<T, I> {
    type Error = Error;

    fn try_from(matrix: &Triplets<T>) -> Result<Self> {
        check_index(matrix.rows().max(matrix.columns()), I::max_value().try_index())?;
        let mut converted = Self::with_capacity((matrix.rows(), matrix.columns()), matrix.entries());
        matrix.iter().for_each(|(row, column, value)| converted.add_triplet(row, column, value));
        Ok(converted)
    }
}
