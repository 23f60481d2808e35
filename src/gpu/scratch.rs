//! Pooled temporary arrays.
//!
//! A scratch array is written by the GPU and is dead once its recorder is flushed. Flushes run one
//! after another, so it can go back to the pool as soon as its last use is recorded, however late and
//! in whatever order the encoders that share it are submitted. It must not carry data across a flush.

use std::sync::atomic::Ordering::Relaxed;

use super::memory::{ARRAY_USAGE, Allocation};
use super::pool::Pool;
use super::storage::Storage;
use super::{Array, Gpu, Recorder};
use crate::{Element, Result};

/// The most idle scratch buffers that are kept.
pub(super) const MOST_IDLE: usize = 64;

/// As `f32` or `f64` this is a NaN, and as an index it is out of range.
const POISON: u32 = 0x7ff8_dead;

/// A caller may submit their encoder between the parts of another submission, whose scratch is then live.
/// So their scratch has a pool of its own.
#[derive(Clone, Copy)]
pub(super) enum Kind {
    Common,
    Lent,
}

impl Gpu {
    pub(super) fn scratch_pool(&self, kind: Kind) -> &Pool<Allocation> {
        match kind {
            Kind::Common => &self.0.scratch,
            Kind::Lent => &self.0.lent_scratch,
        }
    }
}

impl Recorder<'_> {
    fn scratch_kind(&self) -> Kind {
        if self.is_borrowed() { Kind::Lent } else { Kind::Common }
    }

    /// Makes new scratch a power of two in size, so that batches of many sizes leave few buffers in the pool.
    pub(crate) fn with_rounded_scratch(mut self) -> Self {
        self.rounds_scratch = true;
        self
    }

    /// A temporary array that holds rubbish until a kernel writes it. Dropping it returns it to the pool.
    pub(crate) fn scratch<T: Element>(&mut self, len: usize) -> Result<Array<T>> {
        self.scratch_in_rows(len, 1)
    }

    /// The same, with the segments of [`Gpu::zeros_in_rows`].
    pub(crate) fn scratch_in_rows<T: Element>(&mut self, rows: usize, row_len: usize) -> Result<Array<T>> {
        let gpu = self.gpu().clone();
        let mut storage = Storage::new::<T>(&gpu, rows, row_len, &mut |bytes| self.scratch_buffer(&gpu, bytes))?;
        storage.pool = Some(self.scratch_kind());
        if gpu.0.poison_scratch.load(Relaxed) {
            self.expiring.extend(storage.buffers().cloned());
        }
        self.poisoned(storage, rows * row_len)
    }

    fn scratch_buffer(&self, gpu: &Gpu, bytes: u64) -> Result<Allocation> {
        let suitable = bytes..=bytes.max(2048) * 2;
        // The smallest leaves the others for the larger arrays that they were made for.
        let size = |idle: &Allocation| Some(idle.buffer.size()).filter(|size| suitable.contains(size));
        if let Some(idle) = gpu.scratch_pool(self.scratch_kind()).take_cheapest(size) {
            return Ok(idle);
        }
        let rounded = bytes.next_power_of_two().min(gpu.capabilities().binding_bytes).max(bytes);
        let bytes = if self.rounds_scratch { rounded } else { bytes };
        gpu.allocate_unwritten(bytes, ARRAY_USAGE | wgpu::BufferUsages::INDIRECT)
    }

    /// Storage full of rubbish as `len` elements. In tests it is first set to rubbish that shows.
    pub(super) fn poisoned<T: Element>(&mut self, storage: Storage, len: usize) -> Result<Array<T>> {
        let mut words = Array::new(storage, 0..(self.gpu().padded_bytes::<T>(len)? / 4) as usize);
        if self.gpu().0.poison_scratch.load(Relaxed) {
            self.fill(&mut words, POISON)?;
        }
        Ok(words.reinterpret(len))
    }
}
