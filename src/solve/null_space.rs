//! The null space of a singular system.

use super::basis::Basis;
use super::distributed::MaybeReducer;
use super::krylov::{norm_of, normalise};
use crate::error::{check_length, check_limit};
use crate::gpu::block_on;
use crate::scalar::epsilon;
use crate::{Array, Error, Gpu, Recorder, Reducer, Result, Scalar, View, ViewMut};

const MOST_VECTORS: u64 = 1024;

/// The vectors that a matrix maps to zero, such as the constants for the pressure in a closed domain.
///
/// A solver that is given one leaves out the part of b that lies in it, and returns the x that is orthogonal to it.
/// The true residual doesn't project A x, so wrong vectors end in [`Stagnated`](super::Status::Stagnated) and not in success.
/// For an unsymmetric matrix, b must be in its range, or its left null space must be the same.
///
/// ```
/// use lanework::solve::{Cg, NullSpace};
/// use lanework::{io::Triplets, sparse::Csr};
///
/// let gpu = lanework::Gpu::open()?;
/// // [[1, -1], [-1, 1]]
/// let a = Csr::new(&gpu, &Triplets::from_csr(2, &[0, 2, 4], &[0, 1, 0, 1], &[1.0f64, -1.0, -1.0, 1.0])?)?;
/// let (b, mut x) = (gpu.upload(&[2.001, -1.999])?, gpu.zeros(2)?);
/// Cg::new(&a).null_space(&NullSpace::constant(&gpu, 2)?).solve(&b, &mut x)?;
/// assert!((x.to_vec()?[0] - 1.0).abs() < 1e-8);
/// # Ok::<(), lanework::Error>(())
/// ```
#[derive(Debug)]
pub struct NullSpace<T: Scalar> {
    /// Orthonormal.
    basis: Basis<T>,
    dimension: usize,
}

impl<T: Scalar> NullSpace<T> {
    /// The span of up to 1,024 vectors of `rows` elements that lie one after another. It orthonormalises a copy, and
    /// waits for that, so submit the work that makes them first. They must be independent.
    pub fn new<'v>(rows: usize, vectors: impl Into<View<'v, T>>) -> Result<Self> {
        block_on(Self::new_async(rows, vectors))
    }

    /// [`new`](Self::new) for [a browser](crate#in-a-browser).
    pub async fn new_async<'v>(rows: usize, vectors: impl Into<View<'v, T>>) -> Result<Self> {
        let vectors = vectors.into();
        if !vectors.len().is_multiple_of(rows) {
            let len = vectors.len();
            return Err(Error::shape(format!("the null vectors have {len} elements, not a multiple of {rows} rows")));
        }
        Self::spanned(rows, vectors.len() / rows.max(1), vectors, None).await
    }

    /// The constant vectors of `rows` elements.
    pub fn constant(gpu: &Gpu, rows: usize) -> Result<Self> {
        let mut rec = gpu.record();
        let mut basis = Basis::new(&mut rec, rows, 1)?;
        rec.fill(basis.vector_mut(0)?, T::from_parts((rows as f64).sqrt().recip(), 0.0))?;
        rec.submit()?;
        Ok(Self { basis, dimension: rows.min(1) })
    }

    /// Like [`new`](Self::new), from this rank's `rows` rows, which may be none, of `count` vectors of a distributed
    /// system. It is collective.
    pub fn distributed<'v>(
        rows: usize,
        count: usize,
        vectors: impl Into<View<'v, T>>,
        reducer: &dyn Reducer<T::Real>,
    ) -> Result<Self> {
        let vectors = vectors.into();
        check_length("the array of null vectors", vectors.len(), rows.saturating_mul(count))?;
        block_on(Self::spanned(rows, count, vectors, Some(reducer)))
    }

    async fn spanned(
        rows: usize,
        dimension: usize,
        vectors: View<'_, T>,
        reducer: MaybeReducer<'_, T>,
    ) -> Result<Self> {
        check_limit("vectors of a null space", dimension as u64, MOST_VECTORS)?;
        let rec = &mut vectors.gpu().record();
        let (mut basis, mut vector) = (Basis::new(rec, rows, dimension)?, rec.unwritten(rows)?);
        for index in 0..dimension {
            let fault = |cause| Err(Error::invalid(format!("null vector {index} (counting from 0) {cause}")));
            rec.copy(vectors.slice(index * rows..(index + 1) * rows)?, &mut vector)?;
            if !normalise(rec, vector.view_mut(), reducer).await?.is_finite() {
                return fault("holds an infinity or a NaN");
            }
            (0..2).try_for_each(|_| basis.remove_from(rec, index, vector.view_mut(), reducer))?;
            if norm_of(rec, vector.view(), reducer).await? <= 16.0 * epsilon::<T>() {
                return fault("is zero, or depends on those before it");
            }
            normalise(rec, vector.view_mut(), reducer).await?;
            rec.copy(&vector, basis.vector_mut(index)?)?;
        }
        rec.flush()?;
        Ok(Self { basis, dimension })
    }

    /// The length of a vector.
    pub fn rows(&self) -> usize {
        self.basis.len()
    }

    /// The number of vectors.
    pub fn dimension(&self) -> usize {
        self.dimension
    }

    /// Records taking out of x its part in the null space, which must not be [distributed](Self::distributed).
    pub fn project<'v>(&self, rec: &mut Recorder<'_>, x: impl Into<ViewMut<'v, T>>) -> Result<()> {
        self.project_over(rec, x.into(), None)
    }

    pub(crate) fn project_over(
        &self,
        rec: &mut Recorder<'_>,
        x: ViewMut<'_, T>,
        reducer: MaybeReducer<'_, T>,
    ) -> Result<()> {
        check_length("the vector to project", x.len(), self.rows())?;
        self.basis.remove_from(rec, self.dimension, x, reducer)
    }

    /// Records a copy of the orthonormal vectors, one after another.
    pub(crate) fn vectors(&self, rec: &mut Recorder<'_>) -> Result<Array<T>> {
        let rows = self.rows();
        let mut all = rec.unwritten(rows * self.dimension)?;
        for index in 0..self.dimension {
            rec.copy(self.basis.vector(index)?, all.slice_mut(index * rows..(index + 1) * rows)?)?;
        }
        Ok(all)
    }

    /// The same space in single precision. The work is submitted.
    pub(crate) fn rounded(&self, gpu: &Gpu) -> Result<NullSpace<T::Single>> {
        let mut rec = gpu.record();
        let mut basis = Basis::new(&mut rec, self.rows(), self.dimension)?;
        for index in 0..self.dimension {
            rec.change_precision(self.basis.vector(index)?, basis.vector_mut(index)?)?;
        }
        rec.submit()?;
        Ok(NullSpace { basis, dimension: self.dimension })
    }
}
