//! The settings of a sparse SPIKE factorisation.

use std::fmt;
use std::ops::ControlFlow;
use std::sync::Arc;

use super::{Spike, Step};
use crate::banded::{Method, Tips};
use crate::io::Triplets;
use crate::{Error, Gpu, Result, Scalar};

type Callback = Arc<dyn Fn(Step) -> ControlFlow<()> + Send + Sync>;

/// The settings of a [`Spike`].
///
/// ```
/// use lanework::{banded::Method, solve::SpikeOptions, sparse::Stencil};
///
/// let gpu = lanework::Gpu::open()?;
/// let options = SpikeOptions::new().method(Method::Truncated).partitions(4);
/// let spike = options.factor(&gpu, &Stencil::Poisson2d.triplets::<f32>(16)?)?;
/// assert_eq!(spike.report().partitions, 4);
/// # Ok::<(), lanework::Error>(())
/// ```
#[derive(Clone)]
#[must_use]
pub struct SpikeOptions {
    pub(super) method: Method,
    pub(super) tips: Tips,
    pub(super) partitions: Option<usize>,
    pub(super) matching: bool,
    pub(super) scaling: bool,
    pub(super) reorder: bool,
    pub(super) reorder_partitions: bool,
    pub(super) drop_off: f64,
    pub(super) max_bandwidth: usize,
    pub(super) max_bytes: u64,
    pub(super) drop_to_fit: bool,
    pub(super) single_precision: bool,
    pub(super) on_progress: Option<Callback>,
}

impl Default for SpikeOptions {
    fn default() -> Self {
        Self {
            method: Method::Auto,
            tips: Tips::default(),
            partitions: None,
            matching: true,
            scaling: true,
            reorder: true,
            reorder_partitions: true,
            drop_off: 0.0,
            max_bandwidth: usize::MAX,
            max_bytes: u64::MAX,
            drop_to_fit: true,
            single_precision: false,
            on_progress: None,
        }
    }
}

impl SpikeOptions {
    /// The defaults: every reordering, and no entry dropped unless the band would not fit.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets how the band is factored. Only [`Method::Auto`], the default, falls back to another method.
    pub fn method(self, method: Method) -> Self {
        Self { method, ..self }
    }

    /// Sets how truncated SPIKE finds its tips. Partitions that were reordered again always use [`Tips::LuOnly`].
    pub fn tips(self, tips: Tips) -> Self {
        Self { tips, ..self }
    }

    /// Shares this many partitions among the components. Each has at least one, and none shorter than its band is wide.
    /// The default follows from the rows and the bandwidths.
    pub fn partitions(self, count: usize) -> Self {
        Self { partitions: Some(count), ..self }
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

    /// Keeps the factors in single precision. The iteration still reaches the matrix's own.
    pub fn single_precision(self, single_precision: bool) -> Self {
        Self { single_precision, ..self }
    }

    /// Sets a function that is called after each phase. `Break` gives [`Error::Cancelled`].
    pub fn on_progress(self, callback: impl Fn(Step) -> ControlFlow<()> + Send + Sync + 'static) -> Self {
        Self { on_progress: Some(Arc::new(callback)), ..self }
    }

    /// Reorders a square matrix on the host, factors its band on the device, and waits for that.
    ///
    /// It is [`Error::Singular`] if there is no matching, if two rows or columns are equal, or if the whole matrix has
    /// a zero pivot despite row exchanges.
    pub fn factor<T: Scalar>(&self, gpu: &Gpu, matrix: &Triplets<T>) -> Result<Spike<T>> {
        if self.partitions == Some(0) {
            return Err(Error::invalid("SPIKE was asked for 0 partitions, but needs at least 1"));
        }
        if !(0.0..=1.0).contains(&self.drop_off) {
            return Err(Error::invalid(format!("the drop-off is {}, but it must be from 0 to 1", self.drop_off)));
        }
        Spike::with_options(gpu, matrix, self)
    }
}

impl fmt::Debug for SpikeOptions {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("SpikeOptions").field("method", &self.method).finish_non_exhaustive()
    }
}
