//! Smoothed aggregation within one rank's block of a distributed matrix.

use super::couplings::Couplings;
use super::interpolation::{JacobiStep, damping};
use super::options::{SWEEPS, THRESHOLD};
use super::roots::CoarseIndices;
use super::smoother::Smoother;
use crate::sparse::Csr;
use crate::{Array, Recorder, Result, Scalar};

/// What a level makes of its block, with the default options.
pub(crate) struct CoarsenedBlock<T: Scalar> {
    pub(crate) smoother: Smoother<T>,
    /// A 1 for each row, in the column of its aggregate.
    pub(crate) tentative: Csr<T>,
    /// The tentative prolongation after a Jacobi step, with the smoother's weights times `damping`.
    pub(crate) prolongation: Csr<T>,
    pub(crate) damping: f64,
}

impl<T: Scalar> CoarsenedBlock<T> {
    /// `lower` changes the smoother's weights to allow for the entries outside the block.
    pub(crate) fn new(
        rec: &mut Recorder<'_>,
        block: &Csr<T>,
        lower: impl FnOnce(&mut Recorder<'_>, &mut Array<T>) -> Result<()>,
    ) -> Result<Self> {
        let (couplings, mut weights) = Couplings::new(rec, block, true)?;
        lower(rec, &mut weights)?;
        let strong = couplings.strong(rec, THRESHOLD)?;
        let aggregates = CoarseIndices::aggregates(rec, &strong.matrix().pattern)?;
        let (tentative, lumped) = (Csr::indicator(rec, &aggregates.indices, aggregates.count)?, strong.lumped(rec)?);
        let (lumped, factor) = (lumped.as_ref().map(Array::view), damping(rec, block, weights.view())?);
        let step = JacobiStep { matrix: strong.matrix(), lumped, weights: weights.view(), factor };
        let prolongation = step.times(rec, &tentative)?;
        let smoother = Smoother { weights, sweeps: SWEEPS, is_symmetric: true };
        Ok(Self { smoother, tentative, prolongation, damping: factor })
    }
}
