//! The settings of a sparse SPIKE factorisation.

use std::ops::ControlFlow;

use super::SpikeStep;
use crate::banded::{Factoring, Method, Tips, factoring_methods};
use crate::progress::Watcher;
use crate::{Error, Result};

/// The options of [`Spike::with`](super::Spike::with).
///
/// ```
/// use lanework::{banded::Method, solve::Spike, solve::SpikeOptions, sparse::Stencil};
///
/// let gpu = lanework::Gpu::open()?;
/// let options = SpikeOptions::new().method(Method::Truncated).partitions(4);
/// let spike = Spike::with(&gpu, &Stencil::Poisson2d.triplets::<f32>(16)?, options)?;
/// assert_eq!(spike.report().partitions, 4);
/// # Ok::<(), lanework::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct SpikeOptions {
    pub(super) factoring: Factoring,
    pub(super) matching: bool,
    pub(super) scaling: bool,
    pub(super) reorder: bool,
    pub(super) reorder_partitions: bool,
    pub(super) drop_off: f64,
    pub(super) max_bandwidth: usize,
    pub(super) max_bytes: u64,
    pub(super) drop_to_fit: bool,
    pub(super) watcher: Watcher<SpikeStep>,
}

impl Default for SpikeOptions {
    fn default() -> Self {
        Self {
            factoring: Factoring::default(),
            matching: true,
            scaling: true,
            reorder: true,
            reorder_partitions: true,
            drop_off: 0.0,
            max_bandwidth: usize::MAX,
            max_bytes: u64::MAX,
            drop_to_fit: true,
            watcher: Watcher::default(),
        }
    }
}

impl SpikeOptions {
    /// The defaults: every reordering, and no entry dropped unless the band would not fit.
    pub fn new() -> Self {
        Self::default()
    }

    factoring_methods! {
        /// Shares this many partitions among the components. Each has at least one, and none shorter than its band is
        /// wide. The default follows from the rows and the bandwidths.
    }

    /// Whether rows are [matched](crate::sparse::ordering::Matching) to columns, so that the diagonal is large.
    pub fn matching(self, matching: bool) -> Self {
        Self { matching, ..self }
    }

    /// Whether the matching's scales are applied. There are none without it.
    pub fn scaling(self, scaling: bool) -> Self {
        Self { scaling, ..self }
    }

    /// Whether reverse Cuthill-McKee narrows the band and gathers each connected component.
    pub fn reorder(self, reorder: bool) -> Self {
        Self { reorder, ..self }
    }

    /// Whether each partition is reordered again on its own, where that saves a quarter of the factors.
    /// That is done only if a binding holds 16 bytes for each row.
    pub fn reorder_partitions(self, reorder_partitions: bool) -> Self {
        Self { reorder_partitions, ..self }
    }

    /// Drops outer diagonals while their magnitudes, after scaling, add up to at most this fraction of the whole.
    pub fn drop_off(self, fraction: f64) -> Self {
        Self { drop_off: fraction, ..self }
    }

    /// Drops the entries that are further than this from the diagonal after reordering.
    pub fn max_bandwidth(self, max_bandwidth: usize) -> Self {
        Self { max_bandwidth, ..self }
    }

    /// Limits the device memory of the factors. The device's own limits hold too.
    pub fn max_bytes(self, max_bytes: u64) -> Self {
        Self { max_bytes, ..self }
    }

    /// Whether a band that is too large loses outer diagonals until it fits, as it does by default.
    /// Otherwise it is [`Error::Limit`].
    pub fn drop_to_fit(self, drop_to_fit: bool) -> Self {
        Self { drop_to_fit, ..self }
    }

    /// Sets a function that is called after each phase, also in an update. `Break` gives [`Error::Cancelled`].
    pub fn on_progress(self, callback: impl Fn(SpikeStep) -> ControlFlow<()> + Send + Sync + 'static) -> Self {
        Self { watcher: Watcher::new(callback), ..self }
    }

    pub(super) fn check(&self) -> Result<()> {
        if !(0.0..=1.0).contains(&self.drop_off) {
            return Err(Error::invalid(format!("the drop-off is {}, but it must be from 0 to 1", self.drop_off)));
        }
        self.factoring.check()
    }
}
