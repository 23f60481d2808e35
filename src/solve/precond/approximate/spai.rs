//! The sparse approximate inverse on a fixed pattern.

use std::sync::Arc;

use super::{InverseOptions, solve_rows};
use crate::gpu::block_on;
use crate::solve::Preconditioner;
use crate::solve::precond::square_operator;
use crate::sparse::{Csr, Origin, Pattern};
use crate::{Array, Error, Operator, Recorder, Result, Scalar, View, ViewMut};

/// The matrix M with a given pattern that brings M A nearest to the identity, in the Frobenius norm.
///
/// It needs no diagonal, and is not symmetric. Each row solves its normal equations, so the set-up forms A Aᴴ, which
/// one dense column makes dense.
///
/// ```
/// use lanework::{Operator, io::Triplets, solve::Spai, sparse::Csr};
///
/// let gpu = lanework::Gpu::open()?;
/// // [[2, 1], [1, 2]], whose full pattern makes the inverse exact
/// let a = Csr::new(&gpu, &Triplets::from_csr(2, &[0, 2, 4], &[0, 1, 0, 1], &[2.0f32, 1.0, 1.0, 2.0])?)?;
/// let (b, mut x, mut rec) = (gpu.upload(&[3.0, 3.0])?, gpu.zeros(2)?, gpu.record());
/// Spai::new(&a)?.apply(&mut rec, b.view(), x.view_mut())?;
/// rec.submit()?;
/// assert!(x.to_vec()?.iter().all(|x| (x - 1.0).abs() < 1e-5));
/// # Ok::<(), lanework::Error>(())
/// ```
pub struct Spai<T: Scalar> {
    origin: Origin,
    inverse: Csr<T>,
}

impl<T: Scalar> Spai<T> {
    /// Builds M on the pattern of the transpose and the diagonal, and waits for that.
    /// Rows that are found to depend on each other are [`Error::Singular`].
    pub fn new(matrix: &Csr<T>) -> Result<Self> {
        Self::with(matrix, InverseOptions::new())
    }

    /// The same with options.
    pub fn with(matrix: &Csr<T>, options: InverseOptions) -> Result<Self> {
        matrix.pattern.check_square("SPAI")?;
        options.check()?;
        let rec = &mut matrix.gpu().record();
        let flipped = scaled_rows(rec, matrix)?.0.transpose()?;
        let pattern = options.power_of(rec, flipped)?.largest(rec, options.longest_row, true)?.pattern;
        Ok(Self { origin: Origin::of(&matrix.pattern), inverse: invert(matrix, &pattern)? })
    }

    fn size(&self) -> usize {
        self.inverse.rows()
    }

    fn solve(&self, rec: &mut Recorder<'_>, x: View<'_, T>, y: ViewMut<'_, T>) -> Result<()> {
        self.inverse.apply(rec, x, y)
    }
}

/// The matrix with each row divided by its largest entry, so that squares stay in range, and those factors.
fn scaled_rows<T: Scalar>(rec: &mut Recorder<'_>, matrix: &Csr<T>) -> Result<(Csr<T>, Array<T>)> {
    let (mut scales, mut scaled) =
        (matrix.largest(rec, 1, false)?.row_sums(rec)?, matrix.holding(rec.copied(matrix.values())?));
    block_on(rec.invert(&mut scales))?;
    scaled.scale_rows(rec, &scales)?;
    rec.flush()?;
    Ok((scaled, scales))
}

/// Each row solves its normal equations, whose matrix is a part of A Aᴴ.
fn invert<T: Scalar>(matrix: &Csr<T>, pattern: &Arc<Pattern>) -> Result<Csr<T>> {
    matrix.check_finite()?;
    let mut rec = matrix.gpu().record();
    let (scaled, scales) = scaled_rows(&mut rec, matrix)?;
    let adjoint = scaled.adjoint()?;
    let mut inverse = solve_rows(&mut rec, pattern, (&scaled.multiply(&adjoint)?, &adjoint), |row| Error::Singular {
        message: format!(
            "the rows that meet column {row} (counting from 0) depend on each other, so SPAI has no row there"
        ),
    })?;
    inverse.scale_columns(&mut rec, &scales)?;
    rec.submit()?;
    Ok(inverse)
}

impl<T: Scalar> Preconditioner<T> for Spai<T> {
    fn update(&mut self, matrix: &Csr<T>) -> Result<()> {
        self.origin.check(matrix)?;
        self.inverse = invert(matrix, &self.inverse.pattern)?;
        Ok(())
    }
}

square_operator!(Spai);
