//! Sparse systems through a band: reorder, drop what lies far out, and factor by SPIKE.

mod band;
mod factors;
mod options;
mod partitions;
mod reordering;
mod repeats;
mod report;
mod setup;

use std::fmt;

pub use options::SpikeOptions;
pub use report::{SpikePhase, SpikeReport, SpikeStep};

use super::BiCgStab;
use crate::gpu::check_can_block;
use crate::io::Triplets;
use crate::operator::check_vectors;
use crate::primitives::gather;
use crate::{Array, Error, Gpu, Operator, Recorder, Result, Scalar, View, ViewMut, dense};

/// The default limit of iterations that SPIKE preconditions.
pub(super) const SPIKE_ITERATIONS: usize = 500;

/// The factors of a sparse matrix's band, after reordering. As an [`Operator`], they approximate its inverse.
///
/// [`SpikeOptions`] has the settings. With the defaults nothing is dropped unless the band is too large for the device,
/// and a solve takes an iteration or two.
///
/// [`SpikePhase`] lists the phases of the set-up, of which all but the last run on the host. The band is then factored by a
/// [`Method`](crate::banded::Method):
///
/// | Method | The factors |
/// |---|---|
/// | `BlockDiagonal`, `Truncated`, `Exact` | Partitions side by side, without row exchanges. Tiny pivots are boosted. |
/// | `PivotedPartitions` | Exact, with row exchanges inside each partition, in about 3 K n numbers for a half-bandwidth K |
/// | `Pivoted` | Each connected component whole, with row exchanges, one column after another |
///
/// The default tries `Truncated` if the [dominance](SpikeReport::dominance) is at least 1.05, then `Exact`, and then the two
/// pivoted methods. It moves on if a pivot was boosted or a trial solve leaves a residual over 1e-7, or 1e-3 in single
/// precision, provided that the next method fits.
///
/// Each array of the factors has at most 2³¹ elements. All of them must fit in [`max_bytes`](SpikeOptions::max_bytes) and,
/// with room for 20 vectors, in the device's memory.
///
/// ```
/// use lanework::solve::Spike;
/// use lanework::{io::Triplets, sparse::Csr};
///
/// let gpu = lanework::Gpu::open()?;
/// // [[0, 2], [3, 1]]
/// let matrix = Triplets::from_csr(2, &[0, 1, 3], &[1, 0, 1], &[2.0f32, 3.0, 1.0])?;
/// let (a, spike) = (Csr::new(&gpu, &matrix)?, Spike::new(&gpu, &matrix)?);
/// let (b, mut x) = (gpu.upload(&[4.0, 5.0])?, gpu.zeros(2)?);
/// let report = spike.solver(&a).solve(&b, &mut x)?;
/// assert!(report.relative_residual <= 1e-5 && spike.report().dropped_entries == 0);
/// # Ok::<(), lanework::Error>(())
/// ```
pub struct Spike<T: Scalar> {
    setup: setup::Setup,
    into_band: Shuffle<T>,
    out_of_band: Shuffle<T>,
    /// `None` after an update has failed.
    factors: Option<factors::Factors<T>>,
}

/// `y[i] = scales[i] · x[sources[i]]`
struct Shuffle<T> {
    sources: Array<u32>,
    scales: Array<T>,
}

impl<T: Scalar> Shuffle<T> {
    fn new(gpu: &Gpu, sources: &[u32], scales: impl Iterator<Item = f64>) -> Result<Self> {
        let scales: Vec<_> = scales.map(|scale| T::from_parts(scale, 0.0)).collect();
        Ok(Self { sources: gpu.upload(sources)?, scales: gpu.upload(&scales)? })
    }

    fn record(&self, rec: &mut Recorder<'_>, x: View<'_, T>, y: ViewMut<'_, T>) -> Result<()> {
        let mut gathered = rec.scratch(x.len())?;
        gather(rec, x, &self.sources, &mut gathered)?;
        dense::multiply(rec, &self.scales, &gathered, y)
    }
}

impl<T: Scalar> Spike<T> {
    /// Reorders a square matrix on the host, factors its band on the device, and waits for that.
    ///
    /// It is [`Error::Singular`] if there is no matching, if two rows or columns are equal, or if the whole matrix has
    /// a zero pivot despite row exchanges. An infinity or a NaN is [`Error::NonFinite`], which names the entry.
    pub fn new(gpu: &Gpu, matrix: &Triplets<T>) -> Result<Self> {
        Self::with(gpu, matrix, SpikeOptions::new())
    }

    /// The same with options, which may have a callback for progress and cancelling.
    pub fn with(gpu: &Gpu, matrix: &Triplets<T>, mut options: SpikeOptions) -> Result<Self> {
        check_can_block()?;
        options.check()?;
        let (before, mut shortage) = (gpu.memory().device_bytes, None);
        // A device doesn't say how much memory it has. Half of what it could not give is the room for another try.
        loop {
            match Self::within(gpu, matrix, &options) {
                Err(error @ Error::OutOfMemory { in_use, requested })
                    if options.drop_to_fit && options.max_bytes > 0 =>
                {
                    options.max_bytes = options.max_bytes.min((in_use + requested).saturating_sub(before)) / 2;
                    shortage.get_or_insert(error);
                }
                // That limit is this loop's own guess.
                Err(limit @ Error::Limit { .. }) => return Err(shortage.unwrap_or(limit)),
                other => return other,
            }
        }
    }

    fn within(gpu: &Gpu, matrix: &Triplets<T>, options: &SpikeOptions) -> Result<Self> {
        let (mut setup, band) = setup::Setup::new(gpu, matrix, options)?;
        let reordering::Reordering { rows, column_places, row_scales, column_scales, .. } = &setup.reordering;
        let into_band = Shuffle::new(gpu, rows, rows.iter().map(|&row| row_scales[row as usize]))?;
        let out_of_band = Shuffle::new(gpu, column_places, column_scales.iter().copied())?;
        let factors = Some(setup.factor(&band, None)?);
        Ok(Self { setup, into_band, out_of_band, factors })
    }

    /// Factors new values of the same pattern, and waits for that. The order, the scales and the partitions stay.
    /// So store zeros where values will appear later. They count in the bandwidth.
    ///
    /// If the pattern differs or a value is not finite, the old factors stay too. After any other error, or
    /// cancelling, there are none until an update succeeds.
    pub fn update(&mut self, matrix: &Triplets<T>) -> Result<()> {
        let band = self.setup.band_of(matrix)?;
        self.factors = Some(self.setup.factor(&band, self.factors.take())?);
        Ok(())
    }

    /// BiCGStab(2) for `matrix`, preconditioned by these factors and limited to 500 iterations. The matrix may be in any
    /// form, and need only be near the one that was factored.
    pub fn solver<'a>(&'a self, matrix: &'a dyn Operator<T>) -> BiCgStab<'a, T> {
        BiCgStab::new(matrix).precondition(self).max_iterations(SPIKE_ITERATIONS)
    }

    /// What the set-up and the latest update did.
    pub fn report(&self) -> &SpikeReport {
        &self.setup.report
    }
}

impl<T: Scalar> Operator<T> for Spike<T> {
    fn rows(&self) -> usize {
        self.into_band.sources.len()
    }

    fn columns(&self) -> usize {
        self.rows()
    }

    fn apply(&self, rec: &mut Recorder<'_>, x: View<'_, T>, y: ViewMut<'_, T>) -> Result<()> {
        check_vectors(self, x.len(), y.len())?;
        let missing = || Error::invalid("the last update of these SPIKE factors failed; update them again");
        let factors = self.factors.as_ref().ok_or_else(missing)?;
        let (mut b, mut solution) = (rec.scratch(x.len())?, rec.scratch(x.len())?);
        self.into_band.record(rec, x, b.view_mut())?;
        factors.apply(rec, b.view(), solution.view_mut())?;
        self.out_of_band.record(rec, solution.view(), y)
    }
}

impl<T: Scalar> fmt::Debug for Spike<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Spike").field("report", self.report()).finish_non_exhaustive()
    }
}
