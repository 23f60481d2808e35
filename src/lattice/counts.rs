//! Counts of particles at one time.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

/// The most counts of a simulation at one time. The host of every rank holds them all.
pub(super) const MOST_COUNTS: u64 = if usize::BITS < 64 { 1 << 26 } else { 1 << 30 };

/// Counts of 8, 16 or 32 bits each, from the low bits of each word up.
#[derive(Debug)]
pub(super) struct Samples {
    pub(super) words: Vec<u32>,
    pub(super) bits: usize,
}

impl From<Vec<u32>> for Samples {
    fn from(words: Vec<u32>) -> Self {
        Self { words, bits: 32 }
    }
}

impl Samples {
    fn get(&self, range: Range<usize>) -> Vec<u32> {
        match self.bits {
            8 => bytemuck::cast_slice::<_, u8>(&self.words)[range].iter().map(|&count| count.into()).collect(),
            16 => bytemuck::cast_slice::<_, u16>(&self.words)[range].iter().map(|&count| count.into()).collect(),
            _ => self.words[range].to_vec(),
        }
    }
}

/// The particles of each species in each replicate and region at one time.
#[derive(Clone, Debug)]
pub struct Counts {
    /// By replicate, region and species. Those of several times share one read-back.
    packed: Arc<Samples>,
    start: usize,
    shape: [usize; 3],
    /// Its own counts as whole words, once a slice of narrower ones is asked for.
    widened: OnceLock<Vec<u32>>,
}

impl Counts {
    /// Splits the values of `times` times. `shape` is the replicates, regions and species.
    pub(super) fn split(values: Samples, times: usize, shape: [usize; 3]) -> impl Iterator<Item = Self> {
        let (packed, each) = (Arc::new(values), shape.iter().product::<usize>());
        (0..times).map(move |time| Self { packed: packed.clone(), start: time * each, shape, widened: OnceLock::new() })
    }

    pub(super) fn new(values: Vec<u32>, shape: [usize; 3]) -> Self {
        Self { packed: Arc::new(values.into()), start: 0, shape, widened: OnceLock::new() }
    }

    fn values(&self) -> &[u32] {
        let own = self.start..self.start + self.shape.iter().product::<usize>();
        if self.packed.bits == 32 { &self.packed.words[own] } else { self.widened.get_or_init(|| self.packed.get(own)) }
    }

    /// Where the counts of a region of a replicate are among its own.
    fn place(&self, replicate: usize, region: usize) -> Option<Range<usize>> {
        let [replicates, regions, species] = self.shape;
        let row = (replicate < replicates && region < regions).then(|| replicate * regions + region)?;
        Some(row * species..(row + 1) * species)
    }

    /// The number of replicates.
    pub fn replicates(&self) -> usize {
        self.shape[0]
    }

    /// The count of each species in a replicate, or `None` if there is no such replicate.
    pub fn totals(&self, replicate: usize) -> Option<Vec<u32>> {
        let first = self.place(replicate, 0)?;
        let mut totals = self.packed.get(self.start + first.start..self.start + first.end);
        for region in 1..self.shape[1] {
            for (total, &count) in totals.iter_mut().zip(self.in_region(replicate, region)?) {
                *total = total.saturating_add(count);
            }
        }
        Some(totals)
    }

    /// The count of each species in one region of a replicate, or `None` if there is no such replicate or region.
    pub fn in_region(&self, replicate: usize, region: usize) -> Option<&[u32]> {
        self.place(replicate, region).map(|place| &self.values()[place])
    }
}

impl PartialEq for Counts {
    fn eq(&self, other: &Self) -> bool {
        self.shape == other.shape && self.values() == other.values()
    }
}
