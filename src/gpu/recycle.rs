//! Reusing the buffers of large arrays that have been dropped.
//!
//! A driver takes longer to allocate and free a large buffer than kernels take to fill it, which would dominate an
//! operation that returns a new matrix. Unlike scratch, these arrays keep their contents across submissions. So a
//! buffer is reused only once all the work that was recorded with it has been submitted or discarded.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use super::memory::{ARRAY_USAGE, Allocation};
use super::storage::Storage;
use super::{Array, Gpu, MemoryUse, Recorder, View};
use crate::{Element, Result};

/// wgpu carves smaller buffers out of memory that it already has.
const SMALLEST: u64 = 1 << 20;

/// The most buffers that are kept.
const MOST_IDLE: usize = 64;

/// Each recorder that has unsubmitted work on a reusable buffer holds a clone of its claim.
#[derive(Clone, Default)]
pub(crate) struct Claim {
    escaped: Arc<AtomicBool>,
}

impl Claim {
    /// Notes that the caller may submit work on the buffer at any time, so that it is never reused.
    pub(crate) fn escape(&self) {
        self.escaped.store(true, Relaxed);
    }
}

fn is_unclaimed(idle: &Allocation) -> bool {
    idle.claim.as_ref().is_some_and(|claim| Arc::strong_count(&claim.escaped) == 1)
}

impl Recorder<'_> {
    /// A new array that holds rubbish until recorded work writes it.
    pub(crate) fn unwritten<T: Element>(&mut self, len: usize) -> Result<Array<T>> {
        let storage = Storage::new::<T>(self.gpu(), len, 1, &mut |bytes| self.gpu().reusable_buffer(bytes))?;
        self.poisoned(storage, len)
    }

    /// A new array that recorded work fills with a copy of `source`.
    pub(crate) fn copied<T: Element>(&mut self, source: View<'_, T>) -> Result<Array<T>> {
        let mut output = self.unwritten(source.len())?;
        self.copy(source, &mut output)?;
        Ok(output)
    }
}

impl Gpu {
    fn reusable_buffer(&self, bytes: u64) -> Result<Allocation> {
        let suitable = bytes..=bytes + bytes / 3;
        let size =
            |idle: &Allocation| Some(idle.buffer.size()).filter(|size| suitable.contains(size) && is_unclaimed(idle));
        if let Some(idle) = self.0.recycled.take_cheapest(size) {
            return Ok(idle);
        }
        let mut new = self.allocate_unwritten(bytes, ARRAY_USAGE)?;
        new.claim = (bytes >= SMALLEST).then(Claim::default);
        Ok(new)
    }

    /// Keeps the buffer of a dropped array, if it is reusable.
    pub(super) fn recycle(&self, allocation: Allocation) {
        if allocation.claim.as_ref().is_some_and(|claim| !claim.escaped.load(Relaxed)) {
            self.0.recycled.put(allocation, MOST_IDLE);
        }
    }

    /// Frees kept buffers to make up for a new one, so that keeping them barely raises the peak.
    pub(super) fn make_room(&self, bytes: u64) {
        let is_worth_freeing = |idle: &Allocation| idle.buffer.size() / 8 <= bytes && is_unclaimed(idle);
        let raises_peak = |memory: MemoryUse| memory.device_bytes + bytes > memory.peak_device_bytes;
        while raises_peak(self.memory()) && self.0.recycled.take(is_worth_freeing).is_some() {}
    }
}
