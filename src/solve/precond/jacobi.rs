//! The diagonal preconditioner.

use crate::operator::{Fusion, check_vectors};
use crate::sparse::Csr;
use crate::{Array, Error, Operator, Recorder, Result, Scalar, View, ViewMut, dense};

/// Divides by the matrix's diagonal. Solvers fuse it into their own kernels.
#[derive(Debug)]
pub struct Jacobi<T: Scalar> {
    inverse_diagonal: Array<T>,
}

impl<T: Scalar> Jacobi<T> {
    /// Inverts the diagonal of a square matrix on the device, and waits for that.
    /// A zero or missing entry is [`Error::ZeroDiagonal`].
    pub fn new(matrix: &Csr<T>) -> Result<Self> {
        let (rows, columns) = (matrix.rows(), matrix.columns());
        if rows != columns {
            return Err(Error::shape(format!("Jacobi needs a square matrix, but this one is {rows} x {columns}")));
        }
        Ok(Self { inverse_diagonal: matrix.inverse_diagonal()? })
    }
}

impl<T: Scalar> Operator<T> for Jacobi<T> {
    fn rows(&self) -> usize {
        self.inverse_diagonal.len()
    }

    fn columns(&self) -> usize {
        self.inverse_diagonal.len()
    }

    fn apply(&self, rec: &mut Recorder<'_>, x: View<'_, T>, y: ViewMut<'_, T>) -> Result<()> {
        check_vectors(self, x.len(), y.len())?;
        dense::multiply(rec, &self.inverse_diagonal, x, y)
    }

    fn fusion(&self) -> Fusion<'_, T> {
        Fusion::Diagonal(self.inverse_diagonal.view())
    }
}
