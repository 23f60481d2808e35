//! How bytes lie on the device. Kernels see them as words, and work on many blocks in one launch.

use std::ops::Range;

use super::kernels::{GRANULE, PIECE};
use crate::gpu::Launch;
use crate::{Array, Gpu, Recorder, Result, View, ViewMut};

/// Blocks side by side, each from the start of a granule: the host's side of `lib/blocks.wgsl`.
pub(super) struct Blocks {
    pub(super) ranges: Vec<Range<usize>>,
    granules: Array<[u32; 4]>,
}

/// The positions that a block of `len` bytes takes up.
pub(super) fn padded(len: usize) -> usize {
    len.next_multiple_of(GRANULE)
}

impl Blocks {
    /// Lays out blocks from their lengths, which are not 0, and tags. Each gets at least `stride` positions.
    pub(super) fn new(gpu: &Gpu, stride: usize, blocks: impl Iterator<Item = (usize, u32)>) -> Result<Self> {
        let (mut ranges, mut granules, mut start) = (Vec::new(), Vec::new(), 0);
        for (len, tag) in blocks {
            let earlier = granules.last().copied().unwrap_or_default();
            granules.resize(start / GRANULE, earlier);
            granules.push([ranges.len() as u32, start as u32, len as u32, tag]);
            ranges.push(start..start + len);
            start += padded(len).max(stride);
        }
        Ok(Self { ranges, granules: gpu.upload(&granules)? })
    }

    pub(super) fn one(gpu: &Gpu, len: usize, tag: u32) -> Result<Self> {
        Self::new(gpu, 0, [(len, tag)].into_iter())
    }

    pub(super) fn count(&self) -> usize {
        self.ranges.len()
    }

    /// The positions up to the end of the last block's last granule.
    pub(super) fn extent(&self) -> usize {
        self.ranges.last().map_or(0, |last| padded(last.end))
    }

    pub(super) fn bind<'a, 'e>(&'a self, launch: Launch<'a, 'e>) -> Launch<'a, 'e> {
        launch.read("granules", &self.granules)
    }
}

/// Ranges of bytes, cut into pieces: the host's side of `lib/ranges.wgsl`.
pub(super) struct Ranges {
    pub(super) table: Array<[u32; 4]>,
    pub(super) pieces: usize,
}

impl Ranges {
    /// From at least one range, each with its tag.
    pub(super) fn new(gpu: &Gpu, ranges: impl Iterator<Item = (Range<usize>, usize)>) -> Result<Self> {
        let (mut table, mut pieces) = (Vec::new(), 0);
        for (range, tag) in ranges {
            table.push([pieces, range.start, range.len(), tag].map(|word| word as u32));
            pieces += range.len().div_ceil(PIECE);
        }
        Ok(Self { table: gpu.upload(&table)?, pieces })
    }
}

/// The first `len` bytes of an array of words.
pub(super) fn bytes_of(words: &Array<u32>, len: usize) -> Result<View<'_, u8>> {
    words.view().cast::<u8>().slice(..len)
}

pub(super) fn bytes_of_mut(words: &mut Array<u32>, len: usize) -> ViewMut<'_, u8> {
    words.view_mut().cast::<u8>().into_first(len)
}

/// Records copying a caller's bytes, which may start anywhere, to scratch words.
pub(super) fn to_words(rec: &mut Recorder<'_>, bytes: View<'_, u8>) -> Result<Array<u32>> {
    let mut words = rec.scratch(bytes.len().div_ceil(4))?;
    rec.copy(bytes, bytes_of_mut(&mut words, bytes.len()))?;
    Ok(words)
}

/// Records filling a caller's bytes from the start of `words`.
pub(super) fn from_words(rec: &mut Recorder<'_>, words: &Array<u32>, bytes: ViewMut<'_, u8>) -> Result<()> {
    rec.copy(bytes_of(words, bytes.len())?, bytes)
}

/// Scratch words that start as zeros.
pub(super) fn zeroed(rec: &mut Recorder<'_>, len: usize) -> Result<Array<u32>> {
    let mut words = rec.scratch(len)?;
    rec.fill(&mut words, 0)?;
    Ok(words)
}
