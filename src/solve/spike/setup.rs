//! The phases from a sparse matrix to its factors.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::time::Duration;

use web_time::Instant;

use super::band::Band;
use super::factors::{Bytes, Design, Factors};
use super::partitions::{Partitions, widest};
use super::reordering::Reordering;
use super::{SpikeOptions, SpikePhase, SpikeReport, SpikeStep};
use crate::banded::{FIRST_COUPLING, LARGEST_BANDWIDTH, Method};
use crate::error::check_limit;
use crate::io::Triplets;
use crate::sparse::ordering::check_shape;
use crate::{Error, Gpu, Result, Scalar};

/// The vectors that the factors leave room for under a cap on the device's memory: BiCGStab(2)'s, b, x and our own.
const VECTORS: usize = 20;

/// Spikes decay quickly enough for truncation from about this dominance.
const CLEARLY_DOMINANT: f64 = 1.05;

/// What follows from the first matrix, and stays through updates.
pub(super) struct Setup {
    gpu: Gpu,
    options: SpikeOptions,
    pub(super) reordering: Reordering,
    pub(super) report: SpikeReport,
    partitions: Partitions,
    /// A hash of the places of the entries, which an update must match.
    pattern: u64,
    /// The entries further than this from the diagonal are dropped.
    bandwidth: usize,
    room: Bytes,
}

impl Setup {
    /// Runs the phases on the host. Nothing is allocated on the device.
    pub(super) fn new<T: Scalar>(gpu: &Gpu, matrix: &Triplets<T>, options: &SpikeOptions) -> Result<(Self, Band<T>)> {
        let mut start = Instant::now();
        check_shape(matrix)?;
        gpu.padded_bytes::<T>(matrix.rows())?;
        let matrix = &*matrix.checked_and_sorted()?;
        let (reordering, offers) = (Reordering::none(matrix.rows()), gpu.capabilities());
        let (rows, entries) = (matrix.rows() as u64, matrix.entries() as u64);
        let reserved = (VECTORS as u64 * rows + entries) * size_of::<T>() as u64 + 4 * entries;
        let free = offers.memory_bytes.map_or(u64::MAX, |cap| cap.saturating_sub(gpu.memory().device_bytes + reserved));
        let element_bytes = size_of::<T>() as u64 / if options.factoring.is_rounded::<T>() { 2 } else { 1 };
        let mut this = Self {
            gpu: gpu.clone(),
            options: options.clone(),
            report: SpikeReport { original_bandwidth: reordering.bandwidth(matrix), ..SpikeReport::default() },
            reordering,
            partitions: Partitions::default(),
            pattern: pattern_of(matrix),
            bandwidth: 0,
            room: Bytes {
                largest_array: offers.array_bytes.min(u64::from(FIRST_COUPLING) * element_bytes),
                all: free.min(options.max_bytes),
            },
        };
        if options.matching {
            this.reordering.match_rows(matrix, options.scaling)?;
        }
        super::repeats::check(matrix)?;
        this.finish(SpikePhase::Matching, lap(&mut start), this.reordering.bandwidth(matrix))?;
        if options.reorder {
            this.reordering.narrow(matrix);
        }
        let mut band = Band::new(matrix, &this.reordering);
        this.finish(SpikePhase::Reordering, lap(&mut start), band.bandwidth())?;

        // Even stored zeros stay without a drop-off, since an update may give them values.
        if options.drop_off > 0.0 {
            band.drop_beyond(band.bandwidth_without(options.drop_off));
        }
        band.drop_beyond(options.max_bandwidth);
        let mut dropping = lap(&mut start);
        while let Some(narrower) = this.partition(&band)? {
            band.drop_beyond(narrower);
            this.report.dropped_to_fit = true;
            dropping += lap(&mut start);
        }
        this.report.dropped_entries = matrix.entries() - band.entries.len();
        this.finish(SpikePhase::DropOff, dropping, this.bandwidth)?;
        this.finish(SpikePhase::Partitioning, lap(&mut start), widest(&this.partitions.blocks))?;
        Ok((this, band))
    }

    fn finish(&mut self, phase: SpikePhase, time: Duration, bandwidth: usize) -> Result<()> {
        let step = SpikeStep { phase, time, bandwidth };
        self.report.steps.retain(|earlier| earlier.phase != phase);
        self.report.steps.push(step);
        self.options.watcher.tell(step)
    }

    /// Partitions the band, or else gives a narrower bandwidth to try because its factors would not fit.
    fn partition<T: Scalar>(&mut self, band: &Band<T>) -> Result<Option<usize>> {
        self.bandwidth = band.bandwidth();
        let may_drop = self.options.drop_to_fit && self.bandwidth > 0;
        if may_drop && self.bandwidth > LARGEST_BANDWIDTH {
            return Ok(Some(LARGEST_BANDWIDTH));
        }
        self.partitions = Partitions::new(&self.gpu, band.size, &band.places(), &self.options);
        self.report.components = self.partitions.components;
        match self.design::<T>(self.options.factoring.method) {
            Err(Error::Limit { requested, limit, .. }) if may_drop => {
                // Memory grows at most as the square of the bandwidth, so this drops little more than it must.
                Ok(Some((0.97 * self.bandwidth as f64 * (limit as f64 / requested as f64).sqrt()) as usize))
            }
            other => other.map(|_| None),
        }
    }

    /// Lays out the factors of a method. It is [`Error::Limit`] unless they fit.
    fn design<T: Scalar>(&self, method: Method) -> Result<Design> {
        let design = Design::new::<T>(&self.gpu, &self.partitions, method, &self.options.factoring)?;
        let (bytes, what) = (design.bytes(), format!("the factors of a band of half-width {}", self.bandwidth));
        check_limit(format_args!("bytes in one array of {what}"), bytes.largest_array, self.room.largest_array)?;
        check_limit(format_args!("bytes in {what}"), bytes.all, self.room.all)?;
        Ok(design)
    }

    /// The band of new values.
    pub(super) fn band_of<T: Scalar>(&self, matrix: &Triplets<T>) -> Result<Band<T>> {
        let matrix = matrix.checked_and_sorted()?;
        if pattern_of(&matrix) != self.pattern {
            return Err(Error::shape(
                "the new matrix stores other entries than the one that was reordered; factor it afresh",
            ));
        }
        let mut band = Band::new(&matrix, &self.reordering);
        band.drop_beyond(self.bandwidth);
        Ok(band)
    }

    /// Factors by the first method that serves, in the memory of the `earlier` factors if it is theirs.
    pub(super) fn factor<T: Scalar>(&mut self, band: &Band<T>, mut earlier: Option<Factors<T>>) -> Result<Factors<T>> {
        let start = Instant::now();
        self.report.dominance = band.dominance();
        let is_whole = self.report.dropped_entries == 0 && !self.options.factoring.is_rounded::<T>();
        let is_automatic = self.options.factoring.method == Method::Auto;
        let (mut method, mut fallbacks) = self.ladder();
        let factors = loop {
            let mut factors = match earlier.take().filter(|factors| factors.method == method) {
                Some(factors) => factors,
                None => Factors::new(&self.gpu, self.design::<T>(method)?, method, band, &self.options.factoring)?,
            };
            self.report.boosted_pivots = match factors.factor(band) {
                // The band is singular, but the matrix may not be. Boosted pivots still make a preconditioner.
                Err(Error::Singular { .. }) if is_automatic && method == Method::Pivoted && !is_whole => {
                    method = Method::Exact;
                    continue;
                }
                Err(Error::Singular { .. }) => return Err(singular(is_whole)),
                other => other?,
            };
            if fallbacks.is_empty() || (self.report.boosted_pivots == 0 && factors.prove_accurate(band)?) {
                break factors;
            }
            let Some(index) = fallbacks.iter().position(|&next| self.design::<T>(next).is_ok()) else { break factors };
            (method, fallbacks) = (fallbacks[index], &fallbacks[index + 1..]);
        };
        let blocks = if method == Method::Pivoted { &self.partitions.systems } else { &self.partitions.blocks };
        (self.report.method, self.report.partitions, self.report.device_bytes) = (method, blocks.len(), factors.bytes);
        self.finish(SpikePhase::Factoring, start.elapsed(), widest(blocks))?;
        Ok(factors)
    }

    /// The first method to try, and those to fall back on.
    fn ladder(&self) -> (Method, &'static [Method]) {
        use Method::{Auto, Exact, Pivoted, PivotedPartitions, Truncated};
        match self.options.factoring.method {
            Auto if self.partitions.blocks.len() == self.partitions.systems.len() => (Exact, &[Pivoted]),
            Auto if self.report.dominance >= CLEARLY_DOMINANT => (Truncated, &[Exact, PivotedPartitions, Pivoted]),
            Auto => (Exact, &[PivotedPartitions, Pivoted]),
            chosen => (chosen, &[]),
        }
    }
}

fn singular(is_whole: bool) -> Error {
    let what = if is_whole { "the matrix is singular" } else { "the band is singular after dropping or rounding" };
    Error::Singular { message: format!("{what}: elimination with row exchanges met a zero pivot") }
}

/// The time since `start`, which moves on to now.
fn lap(start: &mut Instant) -> Duration {
    std::mem::replace(start, Instant::now()).elapsed()
}

fn pattern_of<T: Scalar>(sorted: &Triplets<T>) -> u64 {
    let mut hasher = DefaultHasher::new();
    (sorted.rows(), sorted.columns()).hash(&mut hasher);
    sorted.entries.iter().for_each(|entry| (entry.row, entry.column).hash(&mut hasher));
    hasher.finish()
}
