//! How a band is factored.

use std::fmt;
use std::ops::ControlFlow;
use std::sync::Arc;

use super::{Band, Factors};
use crate::{Error, Result, Scalar};

/// A way to factor a band.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Method {
    /// The first of the last four methods that proves accurate for the matrix. A batch is pivoted.
    #[default]
    Auto,
    /// The partitions alone, with nothing to join them.
    BlockDiagonal,
    /// SPIKE with each interface solved on its own, which suits diagonally dominant matrices.
    Truncated,
    /// SPIKE with the whole reduced system, solved recursively.
    Exact,
    /// The same with row exchanges inside each partition, which suits indefinite matrices.
    PivotedPartitions,
    /// LU with row exchanges over the whole of each system, as LAPACK does it.
    Pivoted,
}

impl Method {
    /// A fixed name for scripts, such as `"truncated"`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Auto => "auto",
            Self::BlockDiagonal => "block_diagonal",
            Self::Truncated => "truncated",
            Self::Exact => "exact",
            Self::PivotedPartitions => "pivoted_partitions",
            Self::Pivoted => "pivoted",
        }
    }
}

/// How truncated SPIKE finds the top of each left spike.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Tips {
    /// From the corner of a UL factorisation. It is the faster, and takes no more memory.
    #[default]
    LuUl,
    /// By sweeping whole partitions with the LU factors.
    LuOnly,
}

/// How far a factorisation or a solve has got.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Progress {
    /// The method at work.
    pub method: Method,
    /// The columns that it has factored.
    pub columns: usize,
    /// The steps of refinement that a solve has taken.
    pub refinements: usize,
}

type Callback = Arc<dyn Fn(Progress) -> ControlFlow<()> + Send + Sync>;

/// The settings of a factorisation and its solves.
///
/// ```
/// use lanework::banded::{Band, Method, Options};
///
/// let gpu = lanework::Gpu::open()?;
/// let a = Band::from_diagonals(&gpu, 100, &[(-1, &[-1.0f32; 99]), (0, &[2.0; 100]), (1, &[-1.0; 99])])?;
/// let factors = Options::new().method(Method::Exact).partitions(4).cholesky(true).factor(&a)?;
/// assert_eq!(factors.partitions(), 4);
/// # Ok::<(), lanework::Error>(())
/// ```
#[derive(Clone, Default)]
#[must_use]
pub struct Options {
    pub(super) method: Method,
    pub(super) tips: Tips,
    pub(super) partitions: Option<usize>,
    pub(super) cholesky: bool,
    pub(super) single_precision: bool,
    pub(super) boost: Option<f64>,
    pub(super) max_refinements: Option<usize>,
    on_progress: Option<Callback>,
}

impl Options {
    /// The defaults, which are as trustworthy as LAPACK's `gbsv`.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets the method. Only [`Method::Auto`] falls back to another.
    pub fn method(self, method: Method) -> Self {
        Self { method, ..self }
    }

    /// Sets how truncated SPIKE finds its tips.
    pub fn tips(self, tips: Tips) -> Self {
        Self { tips, ..self }
    }

    /// Splits each system into this many partitions, or as many as are longer than the band is wide.
    /// The default follows from the rows and the bandwidth.
    pub fn partitions(self, count: usize) -> Self {
        Self { partitions: Some(count), ..self }
    }

    /// Factors the partitions of a symmetric or Hermitian band as L D Lᴴ, in half the memory.
    /// One that is not positive definite is [`Error::NotPositiveDefinite`].
    pub fn cholesky(self, cholesky: bool) -> Self {
        Self { cholesky, ..self }
    }

    /// Keeps the partitions' factors in single precision. Refinement still reaches the matrix's own.
    pub fn single_precision(self, single_precision: bool) -> Self {
        Self { single_precision, ..self }
    }

    /// Replaces a partition's pivot if it is at most this fraction of the matrix's largest entry.
    /// The default is the factors' machine epsilon.
    pub fn boost(self, threshold: f64) -> Self {
        Self { boost: Some(threshold), ..self }
    }

    /// Limits the steps of iterative refinement in a solve. The default is 50.
    pub fn max_refinements(self, limit: usize) -> Self {
        Self { max_refinements: Some(limit), ..self }
    }

    /// Sets a function that is called between the stages of factoring and solving. `Break` gives
    /// [`Error::Cancelled`].
    pub fn on_progress(self, callback: impl Fn(Progress) -> ControlFlow<()> + Send + Sync + 'static) -> Self {
        Self { on_progress: Some(Arc::new(callback)), ..self }
    }

    /// Factors a band, and waits for that.
    pub fn factor<T: Scalar>(&self, band: &Band<T>) -> Result<Factors<T>> {
        if self.partitions == Some(0) {
            return Err(Error::invalid("the number of partitions is 0, but it must be at least 1"));
        }
        if let Some(threshold) = self.boost.filter(|threshold| !(0.0..1.0).contains(threshold)) {
            return Err(Error::invalid(format!(
                "the boost threshold is {threshold}, but it must be from 0 to under 1"
            )));
        }
        if matches!(self.method, Method::Pivoted | Method::PivotedPartitions)
            && (self.cholesky || self.single_precision)
        {
            return Err(Error::invalid(
                "the pivoted methods have no Cholesky or single-precision form; choose another",
            ));
        }
        Factors::with_options(band, self.clone())
    }

    pub(super) fn report(&self, method: Method, columns: usize, refinements: usize) -> Result<()> {
        match self.on_progress.as_ref().map(|callback| callback(Progress { method, columns, refinements })) {
            Some(ControlFlow::Break(())) => Err(Error::Cancelled {}),
            _ => Ok(()),
        }
    }
}

impl fmt::Debug for Options {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Options").field("method", &self.method).finish_non_exhaustive()
    }
}
