//! How a band is factored.

use std::ops::ControlFlow;

use crate::progress::Watcher;
use crate::scalar::is_single;
use crate::{Error, Result, Scalar};

/// A way to factor a band.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Method {
    /// The fastest of the last five methods that proves accurate for the matrix.
    ///
    /// Each is tried on a fixed random right-hand side, scaled by the rows' sizes. It is kept if the residual shrinks
    /// by 10⁶ for `Truncated`, 10⁴ for the others, or 10³ in single precision. `Orthogonal` comes before
    /// `PivotedPartitions` if it has 256 partitions or more. A batch goes straight to `Pivoted`, unless Cholesky or
    /// single precision is asked for. Those two options are dropped once `Truncated` and `Exact` have proved
    /// inaccurate.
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
    /// QR by partitions that share their columns, which suits any band, even one whose diagonal blocks are singular.
    /// A [`Spike`](crate::solve::Spike) cannot use it.
    ///
    /// It takes up to 4,096 diagonals beside the main one, and one partition's factors must fit in the bindings of a
    /// launch. A band that is diagonal, or has fewer rows than diagonals, gets `Pivoted` instead.
    Orthogonal,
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
            Self::Orthogonal => "orthogonal",
        }
    }
}

/// How truncated SPIKE finds the top of each left spike.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Tips {
    /// From the corner of a UL factorisation. It is the faster, and takes no more memory. Partitions that
    /// [`Spike`](crate::solve::Spike) has reordered again cannot use it.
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
    /// The columns of each system that it has factored. In a solve, those of all the systems.
    pub columns_done: usize,
    /// The steps of refinement that a solve has taken.
    pub refinements: usize,
}

/// What [`Options`] share with those of a sparse matrix's band.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Factoring {
    pub(crate) method: Method,
    pub(crate) tips: Tips,
    pub(crate) partitions: Option<usize>,
    pub(crate) single_precision: bool,
}

impl Factoring {
    pub(crate) fn check(&self) -> Result<()> {
        if self.partitions == Some(0) {
            return Err(Error::invalid("the number of partitions is 0, but it must be at least 1"));
        }
        Ok(())
    }

    /// Whether the factors are to have less precision than the matrix.
    pub(crate) fn is_rounded<T: Scalar>(&self) -> bool {
        self.single_precision && !is_single::<T>()
    }
}

/// Gives options with a field `factoring` the methods that set it. The comment is that of `partitions`.
macro_rules! factoring_methods {
    ($(#[$partitions:meta])*) => {
        /// Sets how the band is factored. Only [`Method::Auto`], the default, falls back to another method.
        pub fn method(mut self, method: Method) -> Self {
            self.factoring.method = method;
            self
        }

        /// Sets how truncated SPIKE finds its tips.
        pub fn tips(mut self, tips: Tips) -> Self {
            self.factoring.tips = tips;
            self
        }

        $(#[$partitions])*
        pub fn partitions(mut self, count: usize) -> Self {
            self.factoring.partitions = Some(count);
            self
        }

        /// Keeps the factors in single precision, in half the memory. A solve still reaches the matrix's own.
        pub fn single_precision(mut self, single_precision: bool) -> Self {
            self.factoring.single_precision = single_precision;
            self
        }
    };
}

pub(crate) use factoring_methods;

/// The options of [`Factors::with`](super::Factors::with), for the factorisation, its updates and its solves.
///
/// ```
/// use lanework::banded::{Band, Factors, Method, Options};
///
/// let gpu = lanework::Gpu::open()?;
/// let a = Band::from_diagonals(&gpu, 100, &[(-1, &[-1.0f32; 99]), (0, &[2.0; 100]), (1, &[-1.0; 99])])?;
/// let factors = Factors::with(&a, Options::new().method(Method::Exact).partitions(4).cholesky(true))?;
/// assert_eq!(factors.partitions(), 4);
/// # Ok::<(), lanework::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Options {
    pub(super) factoring: Factoring,
    pub(super) cholesky: bool,
    pub(super) boost: Option<f64>,
    pub(super) max_refinements: Option<usize>,
    watcher: Watcher<Progress>,
}

impl Options {
    /// The defaults, which are as trustworthy as LAPACK's `gbsv`.
    pub fn new() -> Self {
        Self::default()
    }

    factoring_methods! {
        /// Splits each system into this many partitions, or as many as are longer than the band is wide.
        /// By default they are 8 to 16 bandwidths long and at least 64 rows. There are then at most 16,384, or just 1
        /// if there would be under 4.
    }

    /// Factors the partitions of a symmetric or Hermitian band as L D Lᴴ, in half the memory.
    /// One that is not positive definite is [`Error::NotPositiveDefinite`]. Only `partitions(1)` tests the whole
    /// matrix: an indefinite one whose partitions are definite is solved.
    pub fn cholesky(self, cholesky: bool) -> Self {
        Self { cholesky, ..self }
    }

    /// Replaces a partition's pivot if it is at most this fraction of the matrix's largest entry.
    /// The default is the factors' machine epsilon ε. The new pivot is that fraction of the entry or √ε of it,
    /// whichever is larger. Methods with row exchanges or reflections replace no pivot.
    pub fn boost(self, threshold: f64) -> Self {
        Self { boost: Some(threshold), ..self }
    }

    /// Limits the steps of iterative refinement in a solve. The default is 50.
    pub fn max_refinements(self, limit: usize) -> Self {
        Self { max_refinements: Some(limit), ..self }
    }

    /// Sets a function that is called before each method, each 8,192 pivoted columns and each step of a solve. `Break`
    /// gives [`Error::Cancelled`].
    pub fn on_progress(self, callback: impl Fn(Progress) -> ControlFlow<()> + Send + Sync + 'static) -> Self {
        Self { watcher: Watcher::new(callback), ..self }
    }

    pub(super) fn check(&self) -> Result<()> {
        self.factoring.check()?;
        if let Some(threshold) = self.boost.filter(|threshold| !(0.0..1.0).contains(threshold)) {
            return Err(Error::invalid(format!(
                "the boost threshold is {threshold}, but it must be from 0 to under 1"
            )));
        }
        let Factoring { method, single_precision, .. } = self.factoring;
        if matches!(method, Method::Pivoted | Method::PivotedPartitions | Method::Orthogonal)
            && (self.cholesky || single_precision)
        {
            return Err(Error::invalid(
                "the pivoted and orthogonal methods have no Cholesky or single-precision form; choose another",
            ));
        }
        Ok(())
    }

    pub(super) fn report(&self, method: Method, columns_done: usize, refinements: usize) -> Result<()> {
        self.watcher.tell(Progress { method, columns_done, refinements })
    }
}
