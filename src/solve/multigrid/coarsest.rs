//! The inverse of the coarsest level.

use super::tentative::Vectors;
use crate::dense::Inverse;
use crate::gpu::Kernel;
use crate::scalar::{SCALARS, epsilon};
use crate::sparse::Csr;
use crate::{Recorder, Result, Scalar, dense};

pub(super) static FILL: Kernel = Kernel::new("solve/multigrid/coarsest").types(&[SCALARS]);

/// `null_space` is the finest level's, restricted to this one. With it added, the inverse solves a consistent system
/// exactly, and the solution is orthogonal to the null space once it is prolonged.
pub(super) fn inverse<T: Scalar>(
    rec: &mut Recorder<'_>,
    matrix: &Csr<T>,
    null_space: Option<&Vectors<T>>,
) -> Result<Inverse<T>> {
    let size = matrix.rows();
    let factors = null_space.map(|vectors| factors(rec, matrix, vectors)).transpose()?;
    let factors = rec.gpu().upload(&factors.unwrap_or_default())?;
    let mut elements = rec.unwritten::<T>(size.saturating_mul(size))?;
    (matrix.pattern.bind(rec.launch(FILL.of::<T>()), "a"))
        .param("diagonal_factor", T::Real::from_parts(1.0 + 64.0 * epsilon::<T>(), 0.0))
        .read("values", matrix.values())
        .read_some("basis", null_space.map(|vectors| vectors.elements.view()))
        .read("factors", &factors)
        .write("elements", &mut elements)
        .invocations(size * size)?;
    rec.flush()?;
    Inverse::new(size, &elements)
}

/// For each vector y, the factor that gives y yᴴ an eigenvalue of the diagonal's size and sign.
fn factors<T: Scalar>(rec: &mut Recorder<'_>, matrix: &Csr<T>, vectors: &Vectors<T>) -> Result<Vec<T>> {
    let (diagonal, mut scaled) = (matrix.own_diagonal(rec)?, rec.unwritten(matrix.rows())?);
    let mut dots = rec.unwritten::<T>(2 * vectors.count)?;
    for index in 0..vectors.count {
        let vector = vectors.get(index)?;
        dense::multiply(rec, &diagonal, vector, &mut scaled)?;
        dense::dot(rec, vector, &scaled, dots.slice_mut(2 * index..=2 * index)?)?;
        dense::dot(rec, vector, vector, dots.slice_mut(2 * index + 1..=2 * index + 1)?)?;
    }
    let factor = |dots: &[T]| {
        let square = dots[1].to_complex().re;
        let factor = dots[0].to_complex() / square / square;
        if square > 0.0 { T::from_parts(factor.re, factor.im) } else { T::ZERO }
    };
    Ok(rec.wait_for(dots.view())?.chunks(2).map(factor).collect())
}
