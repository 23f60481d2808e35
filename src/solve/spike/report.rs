//! What the set-up of a sparse SPIKE factorisation did.

use std::time::Duration;

use crate::banded::Method;

/// A phase of the set-up of a [`Spike`](super::Spike).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum SpikePhase {
    /// Weighted matching and scaling.
    Matching,
    /// Reverse Cuthill-McKee.
    Reordering,
    /// Dropping outer diagonals, as asked or to fit the device.
    DropOff,
    /// Cutting the band into partitions, and reordering each.
    Partitioning,
    /// Uploading, compiling kernels, factoring and checking the factors.
    Factoring,
}

impl SpikePhase {
    /// A fixed name for scripts, such as `"drop_off"`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Matching => "matching",
            Self::Reordering => "reordering",
            Self::DropOff => "drop_off",
            Self::Partitioning => "partitioning",
            Self::Factoring => "factoring",
        }
    }
}

/// A phase that has ended. One that was turned off takes next to no time and leaves the bandwidth as it was.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct SpikeStep {
    /// Which it was.
    pub phase: SpikePhase,
    /// The time that it took.
    pub time: Duration,
    /// How far entries then lay from the diagonal. After partitioning, that of the widest partition.
    pub bandwidth: usize,
}

/// What the set-up of a [`Spike`](super::Spike) did. Each solve's own [`Report`](crate::solve::Report) has the true residual.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct SpikeReport {
    /// How far the given matrix's entries lie from its diagonal.
    pub original_bandwidth: usize,
    /// The phases, in order. An update replaces the last.
    pub steps: Vec<SpikeStep>,
    /// The method of the factors, which is never [`Method::Auto`].
    pub method: Method,
    /// The parts of the band that no entry joins.
    pub components: usize,
    /// The blocks that are factored side by side. Small components share one, of up to 64 rows.
    pub partitions: usize,
    /// The stored entries that were left out of the band.
    pub dropped_entries: usize,
    /// Whether it took more dropping than was asked for to fit the device.
    pub dropped_to_fit: bool,
    /// The least, over the band's rows, of the diagonal's magnitude over the sum of the others'.
    pub dominance: f64,
    /// The tiny pivots that were replaced.
    pub boosted_pivots: usize,
    /// The most device memory that the factors take.
    pub device_bytes: u64,
}
