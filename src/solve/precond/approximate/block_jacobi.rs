//! The block diagonal preconditioner.

use std::sync::Arc;

use super::{LONGEST_ROW, solve_rows};
use crate::error::check_limit;
use crate::solve::Preconditioner;
use crate::solve::precond::square_operator;
use crate::sparse::{Csr, Origin, Pattern};
use crate::{Error, Operator, Recorder, Result, Scalar, View, ViewMut};

/// The inverses of the small blocks along a matrix's diagonal. For large blocks, see [`Schwarz`](crate::solve::Schwarz).
///
/// ```
/// use lanework::{Operator, io::Triplets, solve::BlockJacobi, sparse::Csr};
///
/// let gpu = lanework::Gpu::open()?;
/// // [[2, 1], [1, 2]], as one block
/// let a = Csr::new(&gpu, &Triplets::from_csr(2, &[0, 2, 4], &[0, 1, 0, 1], &[2.0f32, 1.0, 1.0, 2.0])?)?;
/// let (b, mut x, mut rec) = (gpu.upload(&[3.0, 3.0])?, gpu.zeros(2)?, gpu.record());
/// BlockJacobi::new(&a, 2)?.apply(&mut rec, b.view(), x.view_mut())?;
/// rec.submit()?;
/// assert!(x.to_vec()?.iter().all(|x| (x - 1.0).abs() < 1e-5));
/// # Ok::<(), lanework::Error>(())
/// ```
pub struct BlockJacobi<T: Scalar> {
    origin: Origin,
    inverse: Csr<T>,
}

impl<T: Scalar> BlockJacobi<T> {
    /// Inverts blocks of `side` rows, from 1 to 32, with row exchanges, and waits for that. The last may be smaller.
    /// A singular one is [`Error::Singular`].
    pub fn new(matrix: &Csr<T>, side: usize) -> Result<Self> {
        matrix.pattern.check_square("block Jacobi")?;
        if side == 0 {
            return Err(Error::invalid("the side of a block must be at least 1"));
        }
        check_limit("the side of block Jacobi's blocks", side as u64, LONGEST_ROW as u64)?;
        let rec = &mut matrix.gpu().record();
        let blocks = rec.quotients(matrix.rows(), side)?;
        let members = Csr::<T>::indicator(rec, &blocks, matrix.rows().div_ceil(side))?;
        let pattern = members.multiply(&members.transpose()?)?.pattern;
        Ok(Self { origin: Origin::of(&matrix.pattern), inverse: invert(matrix, &pattern)? })
    }

    fn size(&self) -> usize {
        self.inverse.rows()
    }

    fn solve(&self, rec: &mut Recorder<'_>, x: View<'_, T>, y: ViewMut<'_, T>) -> Result<()> {
        self.inverse.apply(rec, x, y)
    }
}

fn invert<T: Scalar>(matrix: &Csr<T>, pattern: &Arc<Pattern>) -> Result<Csr<T>> {
    let identity = Csr::identity(matrix.gpu(), matrix.rows())?;
    solve_rows(&mut matrix.gpu().record(), pattern, (matrix, &identity), |row| Error::Singular {
        message: format!("the diagonal block from row {row} (counting from 0) is singular; use other blocks"),
    })
}

impl<T: Scalar> Preconditioner<T> for BlockJacobi<T> {
    fn update(&mut self, matrix: &Csr<T>) -> Result<()> {
        self.origin.check(matrix)?;
        self.inverse = invert(matrix, &self.inverse.pattern)?;
        Ok(())
    }
}

square_operator!(BlockJacobi);
