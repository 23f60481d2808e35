//! Allocation and the count of bytes held.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use wgpu::BufferUsages;

use super::dedicated::Dedicated;
use super::recycle::Claim;
use super::{Gpu, Tunable, traced};
use crate::cuda::Cuda;
use crate::{Error, Result};

/// From this size, an array has an allocation of its own where the driver is quicker with those.
static SMALLEST_DEDICATED: Tunable = Tunable::new("SMALLEST_DEDICATED", 4 << 20, 4 << 20);

/// The bytes of such allocations that are kept once their arrays are gone. It is the size of wgpu's largest block.
static MOST_SPARE: Tunable = Tunable::new("MOST_SPARE", 256 << 20, 256 << 20);

/// 1 gives such arrays their own allocations on any Vulkan driver.
static DEDICATED_ON_ANY_ADAPTER: Tunable = Tunable::new("DEDICATED_ON_ANY_ADAPTER", 0, 0);

/// What a new buffer must hold.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Contents {
    Zeros,
    Rubbish,
}

/// The memory that a [`Gpu`] holds. Buffers borrowed from the caller are not counted, and nor is the allocator's spare room.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct MemoryUse {
    /// Device memory held now: arrays, launch parameters and buffers that are kept for reuse.
    pub device_bytes: u64,
    /// The most device memory held since the device was opened or [`Gpu::reset_peak`] was called.
    pub peak_device_bytes: u64,
    /// Host-visible staging memory held now.
    pub staging_bytes: u64,
}

#[derive(Default)]
pub(super) struct Ledger {
    device: Arc<AtomicU64>,
    staging: Arc<AtomicU64>,
    peak: AtomicU64,
}

/// A buffer, counted for as long as it lives. It is never `destroy()`ed, since recorded work may still use it.
pub(crate) struct Allocation {
    pub(crate) buffer: wgpu::Buffer,
    /// Only a buffer that may be reused has one.
    pub(super) claim: Option<Claim>,
    _charge: Option<Charge>,
}

struct Charge {
    account: Arc<AtomicU64>,
    bytes: u64,
}

impl Drop for Charge {
    fn drop(&mut self) {
        self.account.fetch_sub(self.bytes, Relaxed);
    }
}

impl Allocation {
    pub(super) fn borrowed(buffer: wgpu::Buffer) -> Self {
        Self { buffer, claim: None, _charge: None }
    }
}

pub(crate) const ARRAY_USAGE: BufferUsages =
    BufferUsages::STORAGE.union(BufferUsages::COPY_SRC).union(BufferUsages::COPY_DST);

impl Gpu {
    /// The memory held now and at the peak.
    pub fn memory(&self) -> MemoryUse {
        let ledger = &self.0.ledger;
        MemoryUse {
            device_bytes: ledger.device.load(Relaxed),
            peak_device_bytes: ledger.peak.load(Relaxed),
            staging_bytes: ledger.staging.load(Relaxed),
        }
    }

    /// Starts the count of peak bytes again from what is held now.
    pub fn reset_peak(&self) {
        self.0.ledger.peak.store(self.memory().device_bytes, Relaxed);
    }

    /// Frees the buffers that are kept for reuse: scratch, parameters, staging and those of dropped sparse matrices.
    pub fn trim(&self) {
        self.0.scratch.clear();
        self.0.recycled.clear();
        self.0.parameters.clear();
        self.0.staging.clear();
        self.0.lent_scratch.clear();
        self.0.cuda.iter().for_each(Cuda::trim);
        self.0.dedicated.iter().for_each(Dedicated::trim);
    }

    /// A new buffer of zeros. One that the host writes starts out mapped.
    pub(crate) fn allocate(&self, bytes: u64, usage: BufferUsages) -> Result<Allocation> {
        self.allocate_with(bytes, usage, Contents::Zeros)
    }

    /// A new buffer that may hold rubbish.
    pub(super) fn allocate_unwritten(&self, bytes: u64, usage: BufferUsages) -> Result<Allocation> {
        self.allocate_with(bytes, usage, Contents::Rubbish)
    }

    /// The only function that creates a buffer. When memory runs out it trims the pools and tries once more.
    fn allocate_with(&self, bytes: u64, usage: BufferUsages, contents: Contents) -> Result<Allocation> {
        if usage.contains(BufferUsages::STORAGE) {
            self.make_room(bytes);
        }
        #[cfg(feature = "internals")]
        if self.device().sabotage.allocation.blows() {
            return Err(Error::OutOfMemory { requested: bytes, in_use: self.memory().device_bytes });
        }
        let attempt = || {
            let charge = self.charge(bytes, usage)?;
            let mapped_at_creation = usage.contains(BufferUsages::MAP_WRITE);
            let descriptor = wgpu::BufferDescriptor { label: Some("lanework"), size: bytes, usage, mapped_at_creation };
            let (create, held) = (|| self.create(&descriptor, contents), self.memory().device_bytes);
            let buffer = traced(format_args!("allocating {bytes} bytes for {usage:?}, with {held} held"), create)?;
            self.0.ledger.peak.fetch_max(self.memory().device_bytes, Relaxed);
            Ok(Allocation { buffer, claim: None, _charge: Some(charge) })
        };
        match attempt() {
            Err(Error::OutOfMemory { .. }) => {
                self.trim();
                self.device().poll()?;
                attempt().map_err(|error| match error {
                    Error::OutOfMemory { .. } => {
                        Error::OutOfMemory { requested: bytes, in_use: self.memory().device_bytes }
                    }
                    other => other,
                })
            }
            outcome => outcome,
        }
    }

    /// A large array comes straight from Vulkan if CUDA is to use it or if that is quicker, and any other buffer from wgpu.
    fn create(&self, wanted: &wgpu::BufferDescriptor<'_>, contents: Contents) -> Result<wgpu::Buffer> {
        let device = self.device();
        let shared = || self.cuda().ok()?.shared_buffer(wanted);
        let dedicated = || {
            let source = self.0.dedicated.as_ref().filter(|_| self.is_worth_dedicating(wanted))?;
            source.buffer(wanted, self.tuned(&MOST_SPARE) as u64)
        };
        let Some(buffer) = device.guarded(|_| shared().or_else(dedicated))? else {
            return device.guarded(|device| device.create_buffer(wanted));
        };
        // wgpu clears only the buffers that it has allocated.
        if contents == Contents::Zeros {
            let mut encoder = device.encoder();
            encoder.clear_buffer(&buffer, 0, None);
            let clearing = device.guarded(|_| encoder.finish())?;
            device.in_turn(|| device.submit(Some(clearing), 0))?;
        }
        Ok(buffer)
    }

    fn is_worth_dedicating(&self, wanted: &wgpu::BufferDescriptor<'_>) -> bool {
        wanted.usage.contains(BufferUsages::STORAGE)
            && wanted.size >= self.tuned(&SMALLEST_DEDICATED) as u64
            && (self.capabilities().dedicates_arrays || self.tuned(&DEDICATED_ON_ANY_ADAPTER) == 1)
    }

    /// Fails if `bytes` are more than the device may ever hold.
    pub(crate) fn check_fits_at_all(&self, bytes: u64) -> Result<()> {
        match self.capabilities().memory_bytes {
            Some(cap) if bytes > cap => {
                Err(Error::OutOfMemory { requested: bytes, in_use: self.memory().device_bytes })
            }
            _ => Ok(()),
        }
    }

    /// Whether `bytes` more fit without swapping, if the adapter shares the host's memory.
    pub(super) fn host_has_room_for(&self, bytes: u64) -> bool {
        let MemoryUse { device_bytes, staging_bytes, .. } = self.memory();
        self.0.host.as_ref().is_none_or(|host| host.has_room_for(bytes, device_bytes + staging_bytes))
    }

    fn charge(&self, bytes: u64, usage: BufferUsages) -> Result<Charge> {
        let is_staging = usage.intersects(BufferUsages::MAP_READ | BufferUsages::MAP_WRITE);
        let account = if is_staging { &self.0.ledger.staging } else { &self.0.ledger.device };
        if !self.host_has_room_for(bytes) {
            return Err(Error::OutOfMemory { requested: bytes, in_use: self.memory().device_bytes });
        }
        let in_use = account.fetch_add(bytes, Relaxed);
        let charge = Charge { account: account.clone(), bytes };
        if !is_staging && self.capabilities().memory_bytes.is_some_and(|cap| in_use + bytes > cap) {
            return Err(Error::OutOfMemory { requested: bytes, in_use });
        }
        Ok(charge)
    }
}
