//! Factoring a band by the fastest method that proves accurate.

use std::fmt;
use std::sync::OnceLock;

use super::entries::Entries;
use super::equilibrated::Equilibrated;
use super::layout::Partition;
use super::multiply::{Job, Measure, Solution};
use super::orthogonal::Orthogonal;
use super::pivoted::Pivoted;
use super::plan::automatic_partitions;
use super::spike::SpikeFactors;
use super::state::State;
use super::tree;
use super::{Band, Factoring, Method, Options, Orientation, Precision, Solve};
use crate::gpu::check_can_block;
use crate::operator::check_vectors;
use crate::scalar::{epsilon, is_single};
use crate::{Error, Operator, Readback, Recorder, Result, Scalar, View, ViewMut};

/// With this many partitions, the orthogonal method is faster than pivoting inside SPIKE's.
const ORTHOGONAL_FIRST: usize = 256;

/// The factors of a [`Band`], which they keep a handle to for their residuals.
///
/// As an [`Operator`] they apply the inverse once, with no check and no refinement, so they can precondition.
///
/// ```
/// use lanework::banded::{Band, Factors};
///
/// let gpu = lanework::Gpu::open()?;
/// let a = Band::from_diagonals(&gpu, 3, &[(-1, &[1.0f32, 1.0]), (0, &[4.0; 3]), (1, &[2.0, 2.0])])?;
/// let (b, mut x) = (gpu.upload(&[6.0, 7.0, 5.0])?, gpu.zeros(3)?);
/// let report = Factors::new(&a)?.solve(&b, &mut x)?;
/// assert!(report.backward_error < 1e-6);
/// assert!(x.to_vec()?.iter().all(|x| (x - 1.0).abs() < 1e-6));
/// # Ok::<(), lanework::Error>(())
/// ```
pub struct Factors<T> {
    pub(super) band: Band<T>,
    pub(super) options: Options,
    /// `None` while the factors are not those of `band`.
    method: Option<Method>,
    partitions: usize,
    boosted_pivots: usize,
    spike: Option<SpikeFactors<T>>,
    orthogonal: Option<Orthogonal<T>>,
    /// A solve makes these if the partitioned factors let it down.
    pivoted: OnceLock<Pivoted<T>>,
    /// It makes these if the pivoted factors let it down too. They are `None` if they cannot help.
    equilibrated: OnceLock<Option<Equilibrated<T>>>,
}

impl<T: Scalar> Factors<T> {
    /// Factors a band with the default [`Options`], and waits for that. A singular one is [`Error::Singular`].
    pub fn new(band: &Band<T>) -> Result<Self> {
        Self::with(band, Options::new())
    }

    /// The same with options, which may have a callback for progress and cancelling.
    pub fn with(band: &Band<T>, options: Options) -> Result<Self> {
        check_can_block()?;
        options.check()?;
        let (method, partitions, boosted_pivots, spike, orthogonal, pivoted, equilibrated) = Default::default();
        let band = band.clone();
        let mut factors =
            Self { band, options, method, partitions, boosted_pivots, spike, orthogonal, pivoted, equilibrated };
        factors.factor()?;
        Ok(factors)
    }

    /// Factors another band of the same shape in the same memory, and waits for that.
    /// If that fails or is cancelled, solves are refused until an update succeeds.
    ///
    /// It also reuses the plan, and gives the bits that a fresh factorisation would.
    pub fn update(&mut self, band: &Band<T>) -> Result<()> {
        if band.shape() != self.band.shape() {
            return Err(Error::shape(format!(
                "{band:?} differs in its rows, bandwidths or systems from the factored {:?}; factor it afresh",
                self.band
            )));
        }
        self.band = band.clone();
        self.factor()
    }

    /// Like [`update`](Self::update), for values in the layout that [`Band::from_lapack`] or
    /// [`Band::from_lapack_triangle`] was given, or else in LAPACK's. They overwrite the factored band's, unless that
    /// has clones, which keep theirs.
    pub fn update_from_lapack<'v>(&mut self, values: impl Into<View<'v, T>>, leading: usize) -> Result<()> {
        self.band.overwrite(values.into(), leading)?;
        self.factor()
    }

    /// The method that made the factors, which is [`Method::Auto`] only after a failed update.
    pub fn method(&self) -> Method {
        self.method.unwrap_or_default()
    }

    /// The number of partitions in all the systems. The pivoted method has one for each.
    pub fn partitions(&self) -> usize {
        let whole = self.orthogonal.as_ref().map_or(self.band.shape().systems(), Orthogonal::partitions);
        if self.spike.is_some() { self.partitions } else { whole }
    }

    /// The pivots that were too small and were replaced.
    pub fn boosted_pivots(&self) -> usize {
        if self.spike.is_some() { self.boosted_pivots } else { 0 }
    }

    fn factor(&mut self) -> Result<()> {
        self.method = None;
        let (gpu, shape) = (self.band.gpu(), self.band.shape());
        if self.options.cholesky && shape.lower != shape.upper {
            return Err(Error::shape(format!("Cholesky needs equal bandwidths, but the matrix is a {:?}", self.band)));
        }
        let automatic = |rows| automatic_partitions(gpu, rows, shape.lower.max(shape.upper));
        let partitions = shape.partitions(|rows| self.options.factoring.partitions.unwrap_or_else(|| automatic(rows)));
        self.partitions = partitions.len();
        let earlier = self.pivoted.take();
        self.equilibrated.take();
        // The default starts again from the fastest method, which needs the room.
        if self.options.factoring.method == Method::Auto {
            self.orthogonal = None;
        }
        for (index, &method) in self.candidates(&partitions).iter().enumerate() {
            let outcome = match method {
                Method::Orthogonal => self.try_orthogonal(),
                _ => self.try_spike(method, &partitions, index > 0),
            };
            match outcome {
                Ok(true) => {
                    self.method = Some(method);
                    return Ok(());
                }
                Ok(false) => {}
                // Whole systems need no tips and no padding, so they may still fit.
                Err(Error::Limit { .. } | Error::OutOfMemory { .. })
                    if self.options.factoring.method == Method::Auto =>
                {
                    if method != Method::Orthogonal {
                        break;
                    }
                }
                Err(error) => return Err(error),
            }
        }
        (self.spike, self.orthogonal) = (None, None);
        self.pivoted = self.factor_pivoted(earlier)?.into();
        self.method = Some(Method::Pivoted);
        Ok(())
    }

    /// The methods to try before pivoting over whole systems.
    fn candidates(&self, partitions: &[Partition]) -> Vec<Method> {
        let Options { factoring: Factoring { method, single_precision, .. }, cholesky, .. } = self.options;
        use Method::{Exact, Orthogonal, PivotedPartitions, Truncated};
        let interfaces = partitions.iter().filter(|partition| partition.coupling > 0).count();
        match method {
            Method::Pivoted => vec![],
            // One check of a whole batch says little about its smaller systems.
            Method::Auto if self.band.shape().systems() != 1 && !cholesky && !single_precision => vec![],
            Method::Auto if interfaces == 0 => vec![Exact],
            Method::Auto => match self.orthogonal_partitions() {
                Some(ORTHOGONAL_FIRST..) => vec![Truncated, Exact, Orthogonal, PivotedPartitions],
                Some(2..) => vec![Truncated, Exact, PivotedPartitions, Orthogonal],
                _ => vec![Truncated, Exact, PivotedPartitions],
            },
            named => vec![named],
        }
    }

    /// Factors the partitions, and says whether that will do. When the exact method `follows` the truncated one, it
    /// keeps the factored blocks and replaces only the reduced system.
    fn try_spike(&mut self, method: Method, partitions: &[Partition], follows: bool) -> Result<bool> {
        let Self { band, options, spike, .. } = self;
        let (gpu, is_automatic) = (band.gpu(), options.factoring.method == Method::Auto);
        options.report(method, 0, 0)?;
        let kept = spike.take().filter(|spike| spike.has_exchanges() == (method == Method::PivotedPartitions));
        let spike = spike.insert(kept.map_or_else(|| SpikeFactors::new(gpu, partitions, method, options), Ok)?);

        let mut rec = gpu.record();
        if follows && method == Method::Exact { spike.make_exact(&mut rec) } else { spike.factor(&mut rec, band) }?;
        // The device starts while the probe is recorded.
        rec.flush()?;
        let probe = is_automatic.then(|| probe(&mut rec, band, &*spike)).transpose()?;
        let words = rec.read(spike.state())?;
        rec.submit()?;
        let words = words.wait()?;
        let state = if spike.is_single() { State::new::<f32>(&words) } else { State::new::<f64>(&words) };
        self.boosted_pivots = state.boosted_pivots;
        let is_rounded = !matches!(spike, Precision::Full(_));
        let indefinite_row = state.failed_row.filter(|_| !spike.has_exchanges());
        // Rounding to single precision may be the cause of either fault, and pivoting is free of that.
        if is_automatic && is_rounded && (indefinite_row.is_some() || !state.largest.is_finite()) {
            return Ok(false);
        }
        if !state.largest.is_finite() {
            return Err(super::non_finite(if is_rounded {
                "the matrix, once rounded to single precision,"
            } else {
                "the matrix"
            }));
        }
        if let Some(row) = indefinite_row {
            return Err(Error::NotPositiveDefinite { row });
        }
        let measures = probe.map(Measure::wait::<T>).transpose()?.unwrap_or_default();
        Ok(measures.iter().all(|measure| is_accurate::<T>(measure, method, spike.is_single())))
    }

    fn orthogonal_partitions(&self) -> Option<usize> {
        tree::partitions(self.band.gpu(), self.band.shape(), self.options.factoring.partitions)
    }

    /// Factors by reflections, and says whether that will do.
    fn try_orthogonal(&mut self) -> Result<bool> {
        let Some(partitions) = self.orthogonal_partitions() else { return Ok(false) };
        self.options.report(Method::Orthogonal, 0, 0)?;
        self.spike = None;
        let mut factors = self.orthogonal.take().map_or_else(|| Orthogonal::new(&self.band, partitions), Ok)?;
        let mut rec = self.band.gpu().record();
        factors.factor(&mut rec, &self.band)?;
        rec.flush()?;
        let is_automatic = self.options.factoring.method == Method::Auto;
        let probe = is_automatic.then(|| probe(&mut rec, &self.band, &factors)).transpose()?;
        let words = rec.read(factors.state())?;
        rec.submit()?;
        if !State::new::<T>(&words.wait()?).largest.is_finite() {
            return Err(super::non_finite("the matrix"));
        }
        let measures = probe.map(Measure::wait::<T>).transpose()?.unwrap_or_default();
        let will_do = measures.iter().all(|measure| is_accurate::<T>(measure, Method::Orthogonal, is_single::<T>()));
        self.orthogonal = will_do.then_some(factors);
        Ok(will_do)
    }

    fn factor_pivoted(&self, earlier: Option<Pivoted<T>>) -> Result<Pivoted<T>> {
        let mut pivoted = earlier.map_or_else(|| Pivoted::for_shape(self.band.gpu(), self.band.shape()), Ok)?;
        let watch = |columns| self.options.report(Method::Pivoted, columns, 0);
        pivoted.factor_watched(&Entries::Band(self.band.values()), &watch)?;
        Ok(pivoted)
    }

    /// The factors that a solve starts with.
    pub(super) fn inverse(&self) -> Result<(Method, &dyn Solve<T>)> {
        match (self.method, &self.spike, &self.orthogonal, self.pivoted.get()) {
            (Some(method), Some(spike), _, _) => Ok((method, spike)),
            (Some(method), _, Some(orthogonal), _) => Ok((method, orthogonal)),
            (Some(method), _, _, Some(pivoted)) => Ok((method, pivoted)),
            _ => Err(Error::invalid("the last update of these factors failed; update them again")),
        }
    }

    /// The pivoted factors, which are made if need be.
    pub(super) fn fallback(&self) -> Result<&dyn Solve<T>> {
        if let Some(pivoted) = self.pivoted.get() {
            return Ok(pivoted);
        }
        let pivoted = self.factor_pivoted(None)?;
        Ok(self.pivoted.get_or_init(|| pivoted))
    }

    /// The pivoted factors of the band with its rows scaled alike, which are made if need be.
    pub(super) fn equilibrated(&self) -> Result<Option<&Equilibrated<T>>> {
        if let Some(known) = self.equilibrated.get() {
            return Ok(known.as_ref());
        }
        let made = match Equilibrated::new(&self.band, &|columns| self.options.report(Method::Pivoted, columns, 0)) {
            Err(Error::Limit { .. } | Error::OutOfMemory { .. } | Error::Singular { .. }) => None,
            outcome => outcome?,
        };
        Ok(self.equilibrated.get_or_init(|| made).as_ref())
    }
}

/// Records solving for a random right-hand side, and measuring the result.
fn probe<T: Scalar>(rec: &mut Recorder<'_>, band: &Band<T>, factors: &dyn Solve<T>) -> Result<Readback<u32>> {
    let (mut b, mut x) = (rec.scratch(band.size())?, rec.scratch(band.size())?);
    band.multiply(rec, Job::Probe, b.view_mut())?;
    factors.solve(rec, b.view(), x.view_mut(), Orientation::Plain)?;
    band.measure(rec, Solution { b: b.view(), x: x.view(), orientation: Orientation::Plain })
}

/// Whether the probe's residual shrank enough for refinement to need only a few steps. With a singular matrix the
/// residual can be small only through rounding in a huge x, so x is tested too. The exact methods need to gain less
/// than the truncated one, because what follows them is slower.
fn is_accurate<T: Scalar>(probe: &Measure, method: Method, is_single: bool) -> bool {
    let limit = match (is_single, method) {
        (true, _) => 1e-3,
        (false, Method::Truncated) => 1e-6,
        (false, _) => 1e-4,
    };
    probe.scaled_residual <= limit && probe.x * epsilon::<T>() <= limit
}

impl<T: Scalar> Operator<T> for Factors<T> {
    fn rows(&self) -> usize {
        self.band.size()
    }

    fn columns(&self) -> usize {
        self.band.size()
    }

    fn apply(&self, rec: &mut Recorder<'_>, x: View<'_, T>, y: ViewMut<'_, T>) -> Result<()> {
        check_vectors(self, x.len(), y.len())?;
        self.inverse()?.1.solve(rec, x, y, Orientation::Plain)
    }
}

impl<T: Scalar> fmt::Debug for Factors<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Factors({:?}, {}, {} partitions)", self.band, self.method().name(), self.partitions())
    }
}
