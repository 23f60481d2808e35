//! The sizes of a band, or of a batch of them.

use super::layout::Partition;

/// The rows and bandwidths of a square band, or of a batch of them that lie end to end.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Shape {
    pub(super) sizes: Vec<usize>,
    pub(super) lower: usize,
    pub(super) upper: usize,
}

impl Shape {
    /// One matrix with `lower` diagonals below the main one and `upper` above it.
    pub fn new(rows: usize, lower: usize, upper: usize) -> Self {
        Self::batch([rows], lower, upper)
    }

    /// Independent systems of these sizes, which make up one block-diagonal matrix.
    pub fn batch(sizes: impl IntoIterator<Item = usize>, lower: usize, upper: usize) -> Self {
        Self { sizes: sizes.into_iter().collect(), lower, upper }
    }

    /// The rows of all the systems.
    pub fn rows(&self) -> usize {
        self.sizes.iter().fold(0, |sum, &size| sum.saturating_add(size))
    }

    /// The number of systems.
    pub fn systems(&self) -> usize {
        self.sizes.len()
    }

    /// The diagonals below the main one.
    pub fn lower(&self) -> usize {
        self.lower
    }

    /// The diagonals above the main one.
    pub fn upper(&self) -> usize {
        self.upper
    }

    pub(super) fn height(&self) -> usize {
        self.lower.saturating_add(self.upper).saturating_add(1)
    }

    /// Splits each system evenly into `count(rows)` partitions, or as many as are longer than the band is wide.
    pub(super) fn partitions(&self, count: impl Fn(usize) -> usize) -> Vec<Partition> {
        let (lower, upper, width) = (self.lower, self.upper, self.lower.max(self.upper));
        let split = |&rows: &usize| {
            let count = count(rows).min(rows / (width + 1)).max(1).min(rows);
            (0..count).map(move |index| {
                let coupling = if index + 1 < count { width } else { 0 };
                Partition { rows: rows / count + usize::from(index < rows % count), lower, upper, coupling }
            })
        };
        self.sizes.iter().flat_map(split).collect()
    }
}
