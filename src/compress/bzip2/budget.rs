//! Sizing batches to the caller's budget, and keeping their arrays from one batch to the next.

use crate::compress::blocks::padded;
use crate::compress::kernels::GRANULE;
use crate::{Array, Error, Gpu, Recorder, Result};

/// The device memory for each position of a batch. The arrays take 31 bytes when compressing and 30 when decompressing.
/// The rest covers the scratch of the sort and the scans, which is rounded up.
const BYTES_EACH: u64 = 36;

/// For the memory that doesn't shrink with the batch, such as launch parameters and one whole compressed block.
const FIXED_BYTES: u64 = 12 << 20;

/// Larger batches are no faster. Kernels also keep a position in the compressed input in 29 bits.
const MOST_POSITIONS: u64 = 60 << 20;

/// The positions in a batch, which must hold a block of `least`. No array has more than `widest` bytes for each.
pub(super) fn capacity(gpu: &Gpu, budget: u64, least: usize, widest: u64) -> Result<usize> {
    let (limits, least) = (gpu.capabilities(), padded(least) as u64);
    let budget = budget.min(limits.memory_bytes.unwrap_or(u64::MAX));
    let needed = FIXED_BYTES + least * BYTES_EACH;
    if budget < needed {
        return Err(Error::invalid(format!("bzip2 needs {needed} bytes of device memory, but may use only {budget}")));
    }
    crate::error::check_limit("bytes in an array for one bzip2 block", least * widest, limits.binding_bytes)?;
    let positions = ((budget - FIXED_BYTES) / BYTES_EACH).min(limits.binding_bytes / widest).min(MOST_POSITIONS);
    Ok(positions as usize / GRANULE * GRANULE)
}

/// Arrays that grow with the batches, so that a small input allocates little and a large one allocates once.
pub(super) struct Arrays<const N: usize> {
    bytes_each: [usize; N],
    capacity: usize,
    positions: usize,
    held: Vec<Array<u32>>,
}

impl<const N: usize> Arrays<N> {
    pub(super) fn new(capacity: usize, bytes_each: [usize; N]) -> Self {
        Self { bytes_each, capacity, positions: 0, held: Vec::new() }
    }

    /// One of the arrays that [`fit`](Self::fit) last gave.
    pub(super) fn held(&self, index: usize) -> &Array<u32> {
        &self.held[index]
    }

    /// The arrays, with room for `positions`, which is at most the capacity. They hold rubbish.
    pub(super) fn fit(&mut self, rec: &mut Recorder<'_>, positions: usize) -> Result<&mut [Array<u32>; N]> {
        if positions > self.positions || self.held.len() != N {
            self.held.clear();
            // The first batch may well be the only one.
            let roomy = if self.positions == 0 { positions + positions / 8 } else { 2 * positions };
            self.positions =
                if 2 * roomy > self.capacity { self.capacity } else { roomy.max(1).next_multiple_of(GRANULE) };
            for bytes in self.bytes_each {
                self.held.push(rec.unwritten((self.positions * bytes).div_ceil(4))?);
            }
        }
        Ok(self.held.first_chunk_mut().expect("they have just been made"))
    }
}
