//! Conversions from and to ndarray's dense matrices.

use ::ndarray::{Array2, ArrayBase, Data, Ix2};

use crate::io::{Triplets, out_of_memory};
use crate::{Error, Result, Scalar};

/// Zeros are left out.
impl<T: Scalar, S: Data<Elem = T>> TryFrom<&ArrayBase<S, Ix2>> for Triplets<T> {
    type Error = Error;

    fn try_from(array: &ArrayBase<S, Ix2>) -> Result<Self> {
        let entries = array.indexed_iter().map(|((row, column), &value)| (row, column, value));
        Self::from_entries(array.nrows(), array.ncols(), entries.filter(|&(_, _, value)| value != T::ZERO))
    }
}

impl<T: Scalar> TryFrom<&Triplets<T>> for Array2<T> {
    type Error = Error;

    fn try_from(matrix: &Triplets<T>) -> Result<Self> {
        let (shape, len) = ((matrix.rows(), matrix.columns()), matrix.rows().saturating_mul(matrix.columns()));
        let zeros = crate::io::zeros(len)?;
        let mut array = Self::from_shape_vec(shape, zeros).map_err(|_| out_of_memory::<T>(len))?;
        matrix.iter().for_each(|(row, column, value)| array[(row, column)] = array[(row, column)] + value);
        Ok(array)
    }
}
