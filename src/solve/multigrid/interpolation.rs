//! Prolongations and restrictions that are made by Jacobi steps on a simpler one.

use super::couplings::Strong;
use super::roots::CoarseIndices;
use crate::gpu::{Kernel, block_on};
use crate::primitives::Random;
use crate::scalar::SCALARS;
use crate::sparse::Csr;
use crate::{Array, Operator, Recorder, Result, Scalar, View, dense};

pub(super) static BLEND: Kernel = Kernel::new("solve/multigrid/blend").types(&[SCALARS]);

/// The most coarse points that a row of classical interpolation keeps.
const MOST_POINTS: usize = 4;

/// How many steps against the flow a restriction reaches.
const RESTRICTION_STEPS: usize = 3;

/// I − factor · weights · (matrix + lumped), with the two arrays as diagonal matrices.
pub(super) struct JacobiStep<'a, T: Scalar> {
    pub(super) matrix: &'a Csr<T>,
    pub(super) lumped: Option<View<'a, T>>,
    pub(super) weights: View<'a, T>,
    pub(super) factor: f64,
}

impl<T: Scalar> JacobiStep<'_, T> {
    pub(super) fn times(&self, rec: &mut Recorder<'_>, prolongation: &Csr<T>) -> Result<Csr<T>> {
        rec.flush()?;
        let Csr { pattern, mut values } = self.matrix.multiply(prolongation)?;
        (prolongation.pattern.bind(pattern.bind(rec.launch(BLEND.of::<T>()), "a"), "p"))
            .param("factor", T::from_parts(self.factor, 0.0))
            .read("p_values", prolongation.values())
            .read("weights", self.weights)
            .read_some("lumped", self.lumped)
            .write("values", &mut values)
            .invocations(pattern.entries())?;
        rec.flush()?;
        Ok(Csr { pattern, values })
    }
}

/// The factor with which a Jacobi step damps the top of the spectrum best, given weights that keep that within 1.
pub(super) fn damping<T: Scalar>(rec: &mut Recorder<'_>, matrix: &Csr<T>, weights: View<'_, T>) -> Result<f64> {
    // These steps end within about 5% of the top of a mesh's spectrum.
    const POWER_STEPS: usize = 12;
    const MARGIN: f64 = 1.05;
    let (mut vector, mut product) = (rec.unwritten::<T>(matrix.rows())?, rec.unwritten(matrix.rows())?);
    let mut norms = rec.unwritten::<T::Real>(2)?;
    Random::new(0).uniform(rec, vector.view_mut().cast::<T::Real>())?;
    for steps_left in (0..POWER_STEPS).rev() {
        matrix.apply(rec, vector.view(), product.view_mut())?;
        dense::multiply(rec, weights, &product, &mut vector)?;
        if steps_left < 2 {
            dense::norm(rec, &vector, norms.slice_mut(steps_left..=steps_left)?)?;
        }
    }
    let norms = rec.wait_for(norms.view())?;
    let top = MARGIN * norms[0].into() / norms[1].into();
    Ok(4.0 / 3.0 / if top > 0.0 { top.min(1.0) } else { 1.0 })
}

/// Extended interpolation, as two Jacobi steps on the fine points. The first reaches their strong coarse neighbours,
/// and the second those of their strong fine neighbours (Li, Sjögreen and Yang, 2021).
pub(super) fn classical<T: Scalar>(
    rec: &mut Recorder<'_>,
    strong: &Strong<'_, T>,
    points: &CoarseIndices,
) -> Result<Csr<T>> {
    let (matrix, lumped) = (strong.matrix(), strong.lumped(rec)?);
    let injection = Csr::indicator(rec, &points.indices, points.count)?;
    let mut weights = matrix.own_diagonal(rec)?;
    if let Some(lumped) = &lumped {
        dense::axpy(rec, T::ONE, lumped, &mut weights)?;
    }
    block_on(rec.invert(&mut weights))?;
    let is_fine = fine_points(rec, &injection)?;
    dense::multiply_in_place(rec, &is_fine, &mut weights)?;

    let step = JacobiStep { matrix, lumped: lumped.as_ref().map(Array::view), weights: weights.view(), factor: 1.0 };
    let mut direct = step.times(rec, &injection)?;
    normalise_rows(rec, &mut direct)?;
    let extended = step.times(rec, &direct)?;
    truncated(rec, &extended)
}

/// An approximate ideal restriction (Manteuffel, Münzenmaier, Ruge and Southworth, 2019). The ideal one adds to each coarse
/// point's equation those of the fine points that eliminate them from it. Jacobi steps on the adjoint find their weights.
pub(super) fn ideal_restriction<T: Scalar>(
    rec: &mut Recorder<'_>,
    matrix: &Csr<T>,
    points: &CoarseIndices,
) -> Result<Csr<T>> {
    // With a diagonal of ones, the equations' units don't decide which weights are kept.
    let (mut inverse_diagonal, mut scaled) = (matrix.own_diagonal(rec)?, matrix.holding(rec.copied(matrix.values())?));
    block_on(rec.invert(&mut inverse_diagonal))?;
    scaled.scale_rows(rec, &inverse_diagonal)?;
    let mut weights = Csr::indicator(rec, &points.indices, points.count)?;
    let is_fine = fine_points(rec, &weights)?;
    rec.flush()?;
    let step = JacobiStep { matrix: &scaled.transpose()?, lumped: None, weights: is_fine.view(), factor: 1.0 };
    for _ in 0..RESTRICTION_STEPS {
        weights = step.times(rec, &weights)?.largest(rec, MOST_POINTS, false)?;
    }
    weights.scale_rows(rec, &inverse_diagonal)?;
    rec.flush()?;
    weights.transpose()
}

/// A 1 for each empty row of an injection, and a 0 for each other.
fn fine_points<T: Scalar>(rec: &mut Recorder<'_>, injection: &Csr<T>) -> Result<Array<T>> {
    let (mut is_fine, is_coarse) = (rec.filled(T::ONE, injection.rows())?, injection.row_sums(rec)?);
    dense::axpy(rec, -T::ONE, &is_coarse, &mut is_fine)?;
    Ok(is_fine)
}

/// The largest entries of each row, scaled to keep its sum.
fn truncated<T: Scalar>(rec: &mut Recorder<'_>, matrix: &Csr<T>) -> Result<Csr<T>> {
    let (sums, mut kept) = (matrix.row_sums(rec)?, matrix.largest(rec, MOST_POINTS, false)?);
    normalise_rows(rec, &mut kept)?;
    kept.scale_rows(rec, &sums)?;
    rec.flush()?;
    Ok(kept)
}

/// Scales each row to add up to 1, unless it adds up to 0.
fn normalise_rows<T: Scalar>(rec: &mut Recorder<'_>, matrix: &mut Csr<T>) -> Result<()> {
    let mut factors = matrix.row_sums(rec)?;
    block_on(rec.invert(&mut factors))?;
    matrix.scale_rows(rec, &factors)
}
