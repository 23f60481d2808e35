//! Any preconditioner on each rank's block, with a coarse correction over all of them.

use std::fmt;

use super::multigrid::{TwoVectors, two_vectors};
use super::{Matrix, Multigrid};
use crate::error::check_length;
use crate::operator::{Fusion, check_vectors};
use crate::sparse::Csr;
use crate::{Array, Error, Operator, Recorder, Result, Scalar, View, ViewMut, dense};

/// Block Jacobi with one block for each rank, and any preconditioner in place of the block's inverse.
///
/// By itself it sends nothing, and its iterations grow with the ranks. A [coarse correction](Self::corrected) stops that.
///
/// ```
/// use lanework::cluster::{BlockJacobi, Matrix, on_threads};
/// use lanework::solve::{Cg, Jacobi};
/// use lanework::sparse::Stencil;
///
/// let gpu = lanework::Gpu::open()?;
/// let reports = on_threads(2, |cluster| {
///     let a = Matrix::<f32>::new(cluster, &gpu, &Stencil::Poisson2d.triplets_of_rows(4, cluster.share(16))?)?;
///     let (b, mut x) = (gpu.upload(&[1.0; 8])?, gpu.zeros(8)?);
///     Cg::new(&a).precondition(&BlockJacobi::new(&a, Jacobi::new)?).solve(&b, &mut x)
/// })?;
/// assert!(reports[0].relative_residual <= 1e-5);
/// # Ok::<(), lanework::Error>(())
/// ```
pub struct BlockJacobi<'a, T: Scalar> {
    rows: usize,
    /// A rank without rows has none.
    local: Option<Box<dyn Operator<T> + 'a>>,
    correction: Option<(Multigrid<T>, TwoVectors<T>)>,
}

impl<'a, T: Scalar> BlockJacobi<'a, T> {
    /// Calls `build` with this rank's [block](Matrix::block), unless that is empty. It is collective.
    ///
    /// If `build` fails on any rank, all fail, as with [`Cluster::agree`](super::Cluster::agree).
    pub fn new<P: Operator<T> + 'a>(matrix: &Matrix<T>, build: impl FnOnce(&Csr<T>) -> Result<P>) -> Result<Self> {
        matrix.check_square("block Jacobi")?;
        let local = matrix.on_block(|block| (block.rows() > 0).then(|| build(block)).transpose())?;
        Ok(Self { rows: matrix.rows(), local: local.map(|local| Box::new(local) as _), correction: None })
    }

    /// Adds the coarse levels of `multigrid`, before and after the blocks (Mandel's balancing, 1993).
    ///
    /// The result is Hermitian and definite if the matrix and the local preconditioners are. Applying it is collective.
    pub fn corrected(self, multigrid: Multigrid<T>) -> Result<Self> {
        let matrix = multigrid.matrix();
        let spare = check_length("a vector of the coarse correction", matrix.rows(), self.rows);
        let spare = matrix.cluster().agree(spare.and_then(|()| two_vectors(matrix)))?;
        Ok(Self { correction: Some((multigrid, spare)), ..self })
    }

    fn apply_local(&self, rec: &mut Recorder<'_>, x: View<'_, T>, y: ViewMut<'_, T>) -> Result<()> {
        if let Some(local) = self.local.as_ref() {
            local.apply(rec, x, y)?;
        }
        Ok(())
    }
}

impl<T: Scalar> Matrix<T> {
    /// Runs a step on each rank's block, and agrees on its outcome. An error names its row in the whole matrix.
    pub(super) fn on_block<V>(&self, step: impl FnOnce(&Csr<T>) -> Result<V>) -> Result<V> {
        let own = self.own_rows();
        let place = |message| format!("in the block from row and column {} on (counting from 0), {message}", own.start);
        self.cluster().agree(step(self.block()).map_err(|error| match error {
            Error::ZeroDiagonal { row } => Error::ZeroDiagonal { row: row + own.start },
            Error::ZeroPivot { row } => Error::ZeroPivot { row: row + own.start },
            Error::NotPositiveDefinite { row } => Error::NotPositiveDefinite { row: row + own.start },
            Error::Singular { message } => Error::Singular { message: place(message) },
            Error::NonFinite { message } => Error::NonFinite { message: place(message) },
            other => other,
        }))
    }

    /// Records r = b − A x.
    pub(super) fn residual(
        &self,
        rec: &mut Recorder<'_>,
        b: View<'_, T>,
        x: View<'_, T>,
        r: &mut Array<T>,
    ) -> Result<()> {
        self.apply(rec, x, r.view_mut())?;
        dense::xpay(rec, b, -T::ONE, r)
    }
}

impl<T: Scalar> Operator<T> for BlockJacobi<'_, T> {
    fn rows(&self) -> usize {
        self.rows
    }

    fn columns(&self) -> usize {
        self.rows
    }

    fn apply(&self, rec: &mut Recorder<'_>, x: View<'_, T>, mut y: ViewMut<'_, T>) -> Result<()> {
        check_vectors(self, x.len(), y.len())?;
        let Some((multigrid, spare)) = &self.correction else { return self.apply_local(rec, x, y) };
        y.check_apart_from(x, "`x` and `y` of a preconditioner")?;
        let [residual, change] = &mut *spare.borrow_mut();
        multigrid.correct(rec, 0, x, y.view_mut())?;
        multigrid.matrix().residual(rec, x, y.view(), residual)?;
        self.apply_local(rec, residual.view(), change.view_mut())?;
        dense::axpy(rec, T::ONE, &*change, y.view_mut())?;
        multigrid.matrix().residual(rec, x, y.view(), residual)?;
        multigrid.correct(rec, 0, residual.view(), change.view_mut())?;
        dense::axpy(rec, T::ONE, &*change, y)
    }

    fn fusion(&self) -> Fusion<'_, T> {
        self.local.as_ref().filter(|_| self.correction.is_none()).map_or(Fusion::None, |local| local.fusion())
    }
}

impl<T: Scalar> fmt::Debug for BlockJacobi<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let correction = self.correction.as_ref().map(|(multigrid, _)| multigrid);
        f.debug_struct("BlockJacobi").field("rows", &self.rows).field("correction", &correction).finish_non_exhaustive()
    }
}
