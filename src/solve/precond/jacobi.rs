//! The diagonal preconditioner.

use super::Preconditioner;
use crate::gpu::block_on;
use crate::operator::{Fusion, check_vectors};
use crate::sparse::{Csr, Origin};
use crate::{Array, Operator, Recorder, Result, Scalar, View, ViewMut, dense};

/// Divides by the matrix's diagonal. Solvers fuse it into their own kernels.
///
/// ```
/// use lanework::solve::{Jacobi, Preconditioner};
/// use lanework::{Operator, sparse::Csr};
///
/// let gpu = lanework::Gpu::open()?;
/// let a = Csr::<f32>::identity(&gpu, 2)?;
/// let mut jacobi = Jacobi::new(&a)?;
/// jacobi.update(&a.with_values(&gpu.upload(&[2.0, 4.0])?)?)?;
/// let (b, mut x, mut rec) = (gpu.upload(&[1.0, 1.0])?, gpu.zeros(2)?, gpu.record());
/// jacobi.apply(&mut rec, b.view(), x.view_mut())?;
/// rec.submit()?;
/// assert_eq!(x.to_vec()?, [0.5, 0.25]);
/// # Ok::<(), lanework::Error>(())
/// ```
#[derive(Debug)]
pub struct Jacobi<T: Scalar> {
    pub(super) origin: Origin,
    pub(super) inverse_diagonal: Array<T>,
}

impl<T: Scalar> Jacobi<T> {
    /// Inverts the diagonal of a square matrix on the device, and waits for that.
    /// A zero or missing entry is [`Error::ZeroDiagonal`](crate::Error::ZeroDiagonal).
    pub fn new(matrix: &Csr<T>) -> Result<Self> {
        block_on(Self::new_async(matrix))
    }

    /// [`new`](Self::new) for [a browser](crate#in-a-browser). There, call it again when the values change.
    pub async fn new_async(matrix: &Csr<T>) -> Result<Self> {
        matrix.pattern.check_square("Jacobi")?;
        Ok(Self { origin: Origin::of(&matrix.pattern), inverse_diagonal: matrix.inverse_diagonal_async().await? })
    }
}

impl<T: Scalar> Preconditioner<T> for Jacobi<T> {
    fn update(&mut self, matrix: &Csr<T>) -> Result<()> {
        self.origin.check(matrix)?;
        *self = Self::new(matrix)?;
        Ok(())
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
