//! Host-visible buffers that transfers reuse.

use std::pin::Pin;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::task::{Context, Poll};
use std::time::Duration;

use futures_intrusive::channel::shared::oneshot_channel;
use web_time::Instant;
use wgpu::{BufferUsages, MapMode};

use super::device::ready;
use super::marks::Counts;
use super::memory::Allocation;
use super::parts::Ticket;
use super::pool::Pool;
use super::{Gpu, Tunable};
use crate::{Error, Result};

/// A transfer moves in chunks, so that the host's copy overlaps the device's. Large ones move fastest.
pub(super) const LARGE_CHUNK_BYTES: usize = 32 << 20;

/// But NVIDIA's driver takes ten times as long to allocate a staging buffer as a chunk takes to pass through it. So
/// chunks have this size until enough bytes have moved their way to repay large buffers.
static SMALL_CHUNK_BYTES: Tunable = Tunable::new("SMALL_CHUNK_BYTES", 4 << 20, 4 << 20);
static BYTES_FOR_LARGE_CHUNKS: Tunable = Tunable::new("BYTES_FOR_LARGE_CHUNKS", 512 << 20, 512 << 20);

/// The chunks of one transfer that are under way at a time.
pub(super) const CHUNKS_IN_FLIGHT: usize = 3;

const MOST_IDLE: usize = 8;

/// How long to look for the sign that a caller's encoder was submitted.
const CALLBACK_GRACE: Duration = Duration::from_secs(1);

#[derive(Default)]
pub(super) struct Staging {
    /// Mapped, or about to be.
    uploads: Pool<Mapping>,
    /// Unmapped, with the counts that each still holds.
    downloads: Pool<(Allocation, Counts)>,
    /// The bytes that have moved in chunks since the pools were cleared.
    uploaded: AtomicU64,
    downloaded: AtomicU64,
}

impl Staging {
    pub(super) fn clear(&self) {
        self.uploads.clear();
        self.downloads.clear();
        self.uploaded.store(0, Relaxed);
        self.downloaded.store(0, Relaxed);
    }
}

fn size_class(bytes: u64) -> u64 {
    bytes.next_power_of_two().max(4096)
}

/// The bytes of a chunk that one thread copies between host memory and a staging buffer.
pub(super) fn piece_bytes(chunk_bytes: usize) -> usize {
    const WHOLE_UP_TO: usize = 2 << 20;
    const MOST_PIECES: usize = 16;
    if chunk_bytes <= WHOLE_UP_TO { WHOLE_UP_TO } else { (chunk_bytes / MOST_PIECES).next_power_of_two() }
}

impl Gpu {
    /// Counts an upload of `bytes` bytes, and gives the size of its chunks.
    pub(super) fn start_upload(&self, bytes: usize) -> usize {
        self.start_transfer(&self.0.staging.uploaded, bytes as u64)
    }

    /// The same for a read-back that reuses its staging buffers as it goes.
    pub(super) fn start_download(&self, bytes: usize) -> usize {
        self.start_transfer(&self.0.staging.downloaded, bytes as u64)
    }

    fn start_transfer(&self, moved: &AtomicU64, bytes: u64) -> usize {
        let total = moved.fetch_add(bytes, Relaxed) + bytes;
        if total < self.tuned(&BYTES_FOR_LARGE_CHUNKS) as u64 {
            self.tuned(&SMALL_CHUNK_BYTES)
        } else {
            LARGE_CHUNK_BYTES
        }
    }

    /// A buffer of at least `bytes` bytes, mapped for writing. Reusing one may wait for its last upload.
    pub(super) fn upload_buffer(&self, bytes: u64) -> Result<Allocation> {
        let size = size_class(bytes);
        match self.0.staging.uploads.take(|idle| idle.staging.buffer.size() == size) {
            Some(mut idle) => idle.wait(self).map(|()| idle.staging),
            None => self.allocate(size, BufferUsages::MAP_WRITE | BufferUsages::COPY_SRC),
        }
    }

    pub(super) fn recycle_upload(&self, mapping: Mapping) {
        self.0.staging.uploads.put(mapping, MOST_IDLE);
    }

    /// An unmapped buffer that can be mapped for reading, with room for `bytes` bytes and then the counts. It still
    /// holds the counts that come with it.
    pub(super) fn download_buffer(&self, bytes: u64) -> Result<(Allocation, Counts)> {
        let size = size_class(bytes) + Counts::BYTES;
        match self.0.staging.downloads.take(|(idle, _)| idle.buffer.size() == size) {
            Some(idle) => Ok(idle),
            None => Ok((self.allocate(size, BufferUsages::MAP_READ | BufferUsages::COPY_DST)?, Counts::default())),
        }
    }

    pub(super) fn recycle_download(&self, staging: Allocation, counts: Counts) {
        staging.buffer.unmap();
        self.0.staging.downloads.put((staging, counts), MOST_IDLE);
    }
}

/// `None` if the encoder was dropped.
type Outcome = Option<Result<(), wgpu::BufferAsyncError>>;

/// A staging buffer that is mapped once an encoder's work has run.
pub(super) struct Mapping {
    pub(super) staging: Allocation,
    /// Work in a caller's encoder has none.
    ticket: Option<Ticket>,
    signal: Pin<Box<dyn Future<Output = Outcome> + Send>>,
    outcome: Option<Outcome>,
}

fn not_submitted() -> Error {
    Error::NotSubmitted {
        message: "the read-back's work has not been submitted; submit its recorder or encoder first".into(),
    }
}

impl Mapping {
    pub(super) fn on_submit(
        encoder: &wgpu::CommandEncoder,
        ticket: Option<Ticket>,
        staging: Allocation,
        mode: MapMode,
    ) -> Self {
        let (sender, receiver) = oneshot_channel();
        // Nobody listens if the mapping was dropped.
        encoder.map_buffer_on_submit(&staging.buffer, mode, .., move |result| drop(sender.send(result)));
        Self { staging, ticket, signal: Box::pin(async move { receiver.receive().await }), outcome: None }
    }

    pub(super) fn poll(&mut self, gpu: &Gpu, context: &mut Context<'_>) -> Poll<Result<()>> {
        if self.outcome.is_none() {
            self.outcome = Some(std::task::ready!(self.signal.as_mut().poll(context)));
        }
        Poll::Ready(match self.outcome {
            Some(Some(Ok(()))) => Ok(()),
            Some(Some(Err(_))) => Err(gpu.device().failure("a staging buffer could not be mapped".into())),
            _ => Err(gpu.device().check().err().unwrap_or_else(not_submitted)),
        })
    }

    /// The marked passes that lanework had submitted before this work, if it submitted the work.
    pub(super) fn earlier_passes(&self, gpu: &Gpu) -> Result<Option<u32>> {
        let Some(ticket) = &self.ticket else { return Ok(None) };
        // The buffer can be mapped before the thread that submitted has filled the ticket in.
        let submitted = ticket.get().or_else(|| gpu.device().in_turn(|| ticket.get())).ok_or_else(not_submitted)?;
        Ok(Some(submitted.earlier_passes))
    }

    /// Whether the buffer is mapped.
    pub(super) fn is_ready(&mut self, gpu: &Gpu) -> Result<bool> {
        let outcome = ready(std::pin::pin!(std::future::poll_fn(|context| self.poll(gpu, context))));
        Ok(outcome.transpose()?.is_some())
    }

    /// Blocks until the buffer is mapped.
    pub(super) fn wait(&mut self, gpu: &Gpu) -> Result<()> {
        let submission = match &self.ticket {
            Some(ticket) => ticket.get().ok_or_else(not_submitted)?.submission.clone(),
            None => None,
        };
        let mut finished = None;
        // When the wait ends, another thread that polled may still be about to run the callback.
        while !self.is_ready(gpu)? {
            if finished.is_some_and(|at: Instant| self.ticket.is_none() && at.elapsed() > CALLBACK_GRACE) {
                return Err(not_submitted());
            }
            if finished.is_some() {
                std::thread::sleep(Duration::from_micros(50));
            }
            gpu.device().wait(submission.clone())?;
            finished.get_or_insert_with(Instant::now);
        }
        Ok(())
    }
}
