//! Copies from the device to the host.

use std::collections::VecDeque;
use std::fmt;
use std::iter::repeat;
use std::marker::PhantomData;
use std::ops::Range;
use std::pin::Pin;
use std::task::{Context, Poll, Waker, ready};

use rayon::prelude::*;

use super::marks::Counts;
use super::staging::{CHUNKS_IN_FLIGHT, LARGE_CHUNK_BYTES, Mapping, piece_bytes};
use super::{Gpu, Recorder, View, Work};
use crate::error::check_length;
use crate::{Element, Error, Result, io};

/// Data on its way back from the device.
///
/// Block with [`wait`](Self::wait), poll with [`try_take`](Self::try_take), or `.await` it. As a
/// future it makes progress only when the device is polled: a browser does that by itself, and
/// elsewhere [`Gpu::poll`] does.
///
/// It gives an error, and never stale data, if any work before it was aborted or refused.
///
/// ```
/// let gpu = lanework::Gpu::open()?;
/// let (mut array, mut rec) = (gpu.upload(&[1u32, 2])?, gpu.record());
/// let before = rec.read(&array)?;
/// rec.fill(&mut array, 0)?;
/// rec.submit()?;
/// assert_eq!(before.wait()?, [1, 2]);
/// # Ok::<(), lanework::Error>(())
/// ```
#[must_use]
pub struct Readback<T> {
    /// `None` once the data has been taken.
    chunks: Option<Vec<Chunk>>,
    gpu: Gpu,
    len: usize,
    /// The calls to the back end that came before it.
    calls: u64,
    /// Whether [`Readback::ask_again`] has had its turn.
    has_asked: bool,
    element: PhantomData<fn() -> T>,
}

struct Chunk {
    mapping: Mapping,
    /// The wanted bytes of the staging buffer. Copies move whole words, so there may be others.
    wanted: Range<usize>,
    /// The counts that the staging buffer held before.
    stale: Counts,
    /// The marked passes before it: those of its own part, or for a caller's encoder all that were submitted.
    passes: u32,
    /// The passes in callers' encoders that were known to have finished when it was recorded.
    borrowed_passes: u32,
}

impl Chunk {
    /// The bytes of its staging buffer, once that is mapped, and the counts that end them.
    fn contents(&self, gpu: &Gpu) -> Result<(wgpu::BufferView, Counts)> {
        let mapped = self.mapping.staging.buffer.get_mapped_range(..);
        let mapped = mapped.map_err(|error| gpu.device().failure(error.to_string()))?;
        let counts = bytemuck::pod_read_unaligned(&mapped[mapped.len() - size_of::<Counts>()..]);
        Ok((mapped, counts))
    }
}

impl Recorder<'_> {
    /// Records a read-back of `source` as it is at this point of the recorded work.
    pub fn read<'v, T: Element>(&mut self, source: impl Into<View<'v, T>>) -> Result<Readback<T>> {
        let source = source.into();
        let (gpu, span) = (self.gpu().clone(), source.span());
        span.check(&gpu, wgpu::BufferUsages::COPY_SRC, "the array to read")?;
        span.regions().for_each(|region| self.claim(&region));
        let mut chunks = Vec::new();
        for (region, start) in
            span.regions().flat_map(|region| repeat(region.clone()).zip(region.bytes.step_by(LARGE_CHUNK_BYTES)))
        {
            let end = region.bytes.end.min(start + LARGE_CHUNK_BYTES as u64);
            chunks.push(self.read_chunk(Some(region.buffer), start..end)?);
        }
        Ok(Readback::new(gpu, chunks, source.len()))
    }

    /// Records a read-back that only shows that the work so far has run.
    pub(super) fn read_nothing(&mut self) -> Result<Readback<u32>> {
        Ok(Readback::new(self.gpu().clone(), vec![self.read_chunk(None, 0..0)?], 0))
    }

    fn read_chunk(&mut self, source: Option<&wgpu::Buffer>, range: Range<u64>) -> Result<Chunk> {
        let gpu = self.gpu().clone();
        let first_word = range.start / 4 * 4;
        let bytes = range.end.next_multiple_of(4) - first_word;
        let (marker, (staging, stale)) = (gpu.marker()?, gpu.download_buffer(bytes)?);
        self.reserve(Work::TRANSFERRED_BYTE * bytes as usize);
        // Without a mark since the buffer's last use, its new counts would look like its old ones.
        let submitted = gpu.device().passes();
        if self.is_borrowed() || submitted.wrapping_sub(stale.owned_ends).cast_signed() <= 0 {
            self.pass()?;
        }
        let copy = |encoder: &mut wgpu::CommandEncoder| {
            if let Some(source) = source {
                encoder.copy_buffer_to_buffer(source, first_word, &staging.buffer, 0, bytes);
            }
            marker.copy_counts(encoder, &staging.buffer);
        };
        #[cfg(feature = "internals")]
        let copy = |encoder| {
            if !gpu.device().sabotage.read_back.blows() {
                copy(encoder);
            }
        };
        copy(self.encoder());
        let (ticket, passes) = self.ticket().unzip();
        Ok(Chunk {
            mapping: Mapping::on_submit(self.encoder(), ticket, staging, wgpu::MapMode::Read),
            wanted: (range.start - first_word) as usize..(range.end - first_word) as usize,
            stale,
            passes: passes.unwrap_or(submitted),
            borrowed_passes: gpu.device().borrowed_passes(),
        })
    }

    /// Submits the work so far, and waits for what it leaves in `source`, which may be scratch.
    pub(crate) fn wait_for<T: Element>(&mut self, source: View<'_, T>) -> Result<Vec<T>> {
        let readback = self.read(source)?;
        self.flush()?;
        readback.wait()
    }
}

impl<T: Element> View<'_, T> {
    /// Starts a read-back that follows all work submitted so far, without waiting for it.
    pub fn read(&self) -> Result<Readback<T>> {
        let mut rec = self.gpu().record();
        let readback = rec.read(self)?;
        rec.submit()?;
        Ok(readback)
    }

    /// Waits for all work submitted so far, and returns the contents.
    pub fn to_vec(&self) -> Result<Vec<T>> {
        let mut data = host_vector(self.gpu(), self.len())?;
        self.read_into(&mut data)?;
        Ok(data)
    }

    /// Like [`to_vec`](Self::to_vec), into memory of the same length that the caller already has.
    pub fn read_into(&self, destination: &mut [T]) -> Result<()> {
        check_length("the destination of the read-back", destination.len(), self.len())?;
        let step = (self.gpu().start_download(size_of_val(destination)) / size_of::<T>()).max(1);
        let mut in_flight = VecDeque::new();
        let finish = |(mut readback, part): (Readback<T>, &mut [T])| {
            readback.block()?;
            readback.copy_into(part)
        };
        for (part, start) in destination.chunks_mut(step).zip((0..).step_by(step)) {
            if in_flight.len() == CHUNKS_IN_FLIGHT
                && let Some(oldest) = in_flight.pop_front()
            {
                finish(oldest)?;
            }
            in_flight.push_back((self.slice(start..start + part.len())?.read()?, part));
        }
        in_flight.into_iter().try_for_each(finish)
    }
}

fn host_vector<T: Element>(gpu: &Gpu, len: usize) -> Result<Vec<T>> {
    if !gpu.host_has_room_for(len as u64 * size_of::<T>() as u64) {
        return Err(io::out_of_memory::<T>(len));
    }
    io::zeros(len)
}

impl<T: Element> Readback<T> {
    fn new(gpu: Gpu, chunks: Vec<Chunk>, len: usize) -> Self {
        Self { chunks: Some(chunks), len, calls: gpu.device().calls(), gpu, has_asked: false, element: PhantomData }
    }

    /// Blocks until the data has arrived. It is an error if the work has not been submitted.
    pub fn wait(mut self) -> Result<Vec<T>> {
        self.block()?;
        self.take()
    }

    /// Polls the device, and returns the data if it has arrived. The data can be taken once.
    pub fn try_take(&mut self) -> Result<Option<Vec<T>>> {
        self.gpu.poll()?;
        match Pin::new(self).poll(&mut Context::from_waker(Waker::noop())) {
            Poll::Ready(data) => data.map(Some),
            Poll::Pending => Ok(None),
        }
    }

    fn block(&mut self) -> Result<()> {
        self.chunks.iter_mut().flatten().try_for_each(|chunk| chunk.mapping.wait(&self.gpu))?;
        if self.ask_again()? { self.block() } else { Ok(()) }
    }

    /// The counts that have arrived may lack passes of a caller's that have finished. Those either came later or never
    /// started, and a second read-back tells which. Returns whether there is one to wait for.
    fn ask_again(&mut self) -> Result<bool> {
        let finished = self.gpu.device().borrowed_passes();
        let is_due = finished != 0 && !std::mem::replace(&mut self.has_asked, true);
        let Some(chunks) = self.chunks.as_mut().filter(|chunks| is_due && !chunks.is_empty()) else { return Ok(false) };
        if chunks[0].contents(&self.gpu)?.1.has_borrowed_ends(finished) {
            return Ok(false);
        }
        let mut rec = self.gpu.record();
        let proof = rec.read_chunk(None, 0..0)?;
        rec.submit()?;
        chunks.insert(0, proof);
        Ok(true)
    }

    fn take(&mut self) -> Result<Vec<T>> {
        let mut data = host_vector(&self.gpu, self.len)?;
        self.copy_into(&mut data)?;
        Ok(data)
    }

    /// Blocks until the data has arrived, and lends it to `visit` a chunk at a time, straight from the staging buffers.
    pub(crate) fn visit(mut self, visit: impl FnMut(&[u8]) -> Result<()>) -> Result<()> {
        self.block()?;
        self.empty(visit)
    }

    fn copy_into(&mut self, destination: &mut [T]) -> Result<()> {
        let mut rest = bytemuck::cast_slice_mut::<T, u8>(destination);
        self.empty(|source| {
            let part;
            (part, rest) = std::mem::take(&mut rest).split_at_mut(source.len());
            let piece = piece_bytes(source.len());
            if source.len() <= piece {
                part.copy_from_slice(source);
            } else {
                let pieces = part.par_chunks_mut(piece).zip(source.par_chunks(piece));
                pieces.for_each(|(to, from)| to.copy_from_slice(from));
            }
            Ok(())
        })
    }

    /// Visits the mapped chunks and recycles them.
    fn empty(&mut self, mut visit: impl FnMut(&[u8]) -> Result<()>) -> Result<()> {
        let chunks = self.chunks.take().ok_or_else(|| Error::invalid("this read-back has already been taken"))?;
        for chunk in chunks {
            let (mapped, counts) = chunk.contents(&self.gpu)?;
            let Chunk { mapping, wanted, stale, passes, borrowed_passes } = chunk;
            let passes = passes.wrapping_add(mapping.earlier_passes(&self.gpu)?.unwrap_or(0));
            if !counts.prove(stale, passes, borrowed_passes) {
                return Err(self.gpu.device().lose("some of its work was aborted, as happens when a GPU is reset"));
            }
            if counts.has_cut_loops != 0 {
                let message = "this driver ended a loop of your WGSL early, so the device's arrays cannot be trusted; keep \
                    an invocation under 65,535 turns in all, counting the branches that only its neighbours take, \
                    or use a newer Mesa or a GPU, and open the device again";
                return Err(Error::Unsupported { message: message.into() });
            }
            visit(&mapped[wanted])?;
            drop(mapped);
            self.gpu.recycle_download(mapping.staging, counts);
        }
        Ok(())
    }
}

impl<T: Element> Future for Readback<T> {
    type Output = Result<Vec<T>>;

    fn poll(self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Self::Output> {
        let this = self.get_mut();
        ready!(this.gpu.device().poll_calls(this.calls, context))?;
        for chunk in this.chunks.iter_mut().flatten() {
            ready!(chunk.mapping.poll(&this.gpu, context))?;
        }
        if this.ask_again()? { Pin::new(this).poll(context) } else { Poll::Ready(this.take()) }
    }
}

impl<T: Element> fmt::Debug for Readback<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Readback<{}>[{}]", T::WGSL.name, self.len)
    }
}
