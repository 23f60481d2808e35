//! Counts of particles at one time.

use std::sync::Arc;

/// The most counts of a simulation at one time. The host of every rank holds them all.
pub(super) const MOST_COUNTS: u64 = if usize::BITS < 64 { 1 << 26 } else { 1 << 30 };

/// The particles of each species in each replicate and region at one time.
#[derive(Clone, Debug)]
pub struct Counts {
    /// By replicate, region and species. Those of several times share one read-back.
    values: Arc<Vec<u32>>,
    start: usize,
    shape: [usize; 3],
}

impl Counts {
    /// Splits the values of `times` times. `shape` is the replicates, regions and species.
    pub(super) fn split(values: Vec<u32>, times: usize, shape: [usize; 3]) -> impl Iterator<Item = Self> {
        let (values, each) = (Arc::new(values), shape.iter().product::<usize>());
        (0..times).map(move |time| Self { values: values.clone(), start: time * each, shape })
    }

    pub(super) fn new(values: Vec<u32>, shape: [usize; 3]) -> Self {
        Self { values: Arc::new(values), start: 0, shape }
    }

    /// The number of replicates.
    pub fn replicates(&self) -> usize {
        self.shape[0]
    }

    /// The count of each species in a replicate, or `None` if there is no such replicate.
    pub fn totals(&self, replicate: usize) -> Option<Vec<u32>> {
        let mut totals = self.in_region(replicate, 0)?.to_vec();
        for region in 1..self.shape[1] {
            let counts = totals.iter_mut().zip(self.in_region(replicate, region)?);
            counts.for_each(|(total, &count)| *total = total.saturating_add(count));
        }
        Some(totals)
    }

    /// The count of each species in one region of a replicate, or `None` if there is no such replicate or region.
    pub fn in_region(&self, replicate: usize, region: usize) -> Option<&[u32]> {
        let [replicates, regions, species] = self.shape;
        (replicate < replicates && region < regions)
            .then(|| &self.values[self.start + (replicate * regions + region) * species..][..species])
    }
}

impl PartialEq for Counts {
    fn eq(&self, other: &Self) -> bool {
        let len = self.shape.iter().product();
        self.shape == other.shape && self.values[self.start..][..len] == other.values[other.start..][..len]
    }
}
