//! Copies from the host to the device.

use std::collections::VecDeque;

use rayon::prelude::*;

use super::memory::Allocation;
use super::staging::{CHUNKS_IN_FLIGHT, Mapping, piece_bytes};
use super::{Gpu, Recorder, Sections, ViewMut};
use crate::error::check_length;
use crate::{Element, Result};

/// Up to this size the queue's own staging is as fast as ours, and it never waits.
const LARGEST_QUEUED_WRITE: usize = 1 << 20;

impl<T: Element> ViewMut<'_, T> {
    /// Replaces the contents with `data`, which has the same length.
    ///
    /// The write follows all work submitted so far and precedes all work submitted later, whenever
    /// that was recorded. Outside a browser, a write of more than 1 MiB may wait for a staging buffer.
    pub fn write(&mut self, data: &[T]) -> Result<()> {
        check_length("the data to upload", data.len(), self.len())?;
        self.0.span().check(self.0.gpu(), wgpu::BufferUsages::COPY_DST, "the array to write")?;
        Sections::new(data.len())
            .of(self.0, 1)
            .try_for_each(|section| self.rows_mut(&section, 1)?.write_section(&data[section]))
    }

    fn write_section(&mut self, data: &[T]) -> Result<()> {
        let region = self.0.region();
        let gpu = region.gpu;
        // Transfers move whole words. A kernel sets the narrow elements that share a word with the view's neighbours.
        let (start, end) = (region.bytes.start, region.bytes.end);
        let head = ((start.next_multiple_of(4) - start) as usize / size_of::<T>()).min(data.len());
        let tail = (data.len() - head).saturating_sub((end % 4) as usize / size_of::<T>()) + head;
        if head > 0 || tail < data.len() {
            let mut rec = gpu.record();
            for index in (0..head).chain(tail..data.len()) {
                rec.fill(ViewMut(self.0.slice(index..=index)?), data[index])?;
            }
            rec.submit()?;
        }
        gpu.write_words(region.buffer, start.next_multiple_of(4), bytemuck::cast_slice(&data[head..tail]))
    }
}

impl Recorder<'_> {
    /// Submits an upload. Only Metal can drop one without a word, so there a pass follows, for its mark.
    fn submit_upload(mut self) -> Result<()> {
        if self.gpu().is_metal() {
            self.pass()?;
        }
        self.submit()
    }
}

impl Gpu {
    /// Writes the start of a new buffer, with zeros up to the end of the last word.
    pub(super) fn write_padded(&self, buffer: &wgpu::Buffer, bytes: &[u8]) -> Result<()> {
        let (words, rest) = bytes.split_at(bytes.len() / 4 * 4);
        if !rest.is_empty() {
            let mut last = [0; 4];
            last[..rest.len()].copy_from_slice(rest);
            self.write_words(buffer, words.len() as u64, &last)?;
        }
        self.write_words(buffer, 0, words)
    }

    /// Writes whole words at an offset that is a multiple of 4.
    fn write_words(&self, buffer: &wgpu::Buffer, offset: u64, bytes: &[u8]) -> Result<()> {
        let device = self.device();
        if bytes.len() <= LARGEST_QUEUED_WRITE || super::device::IN_BROWSER {
            device.guarded(|_| device.queue.write_buffer(buffer, offset, bytes))?;
            return self.record().submit_upload();
        }
        let (chunk_bytes, mut in_flight) = (self.start_upload(bytes.len()), VecDeque::new());
        for (chunk, offset) in bytes.chunks(chunk_bytes).zip((offset..).step_by(chunk_bytes)) {
            if in_flight.len() == CHUNKS_IN_FLIGHT {
                in_flight.drain(..1).for_each(|oldest| self.recycle_upload(oldest));
            }
            let staging = self.upload_buffer(chunk.len() as u64)?;
            self.fill_staging(&staging, chunk)?;
            let mut rec = self.record();
            let ticket = rec.ticket().map(|(ticket, _)| ticket);
            let encoder = rec.encoder();
            encoder.copy_buffer_to_buffer(&staging.buffer, 0, buffer, offset, chunk.len() as u64);
            in_flight.push_back(Mapping::on_submit(encoder, ticket, staging, wgpu::MapMode::Write));
            rec.submit_upload()?;
        }
        in_flight.into_iter().for_each(|mapping| self.recycle_upload(mapping));
        Ok(())
    }

    fn fill_staging(&self, staging: &Allocation, chunk: &[u8]) -> Result<()> {
        let mapped = staging.buffer.get_mapped_range_mut(..chunk.len() as u64);
        let mut mapped = mapped.map_err(|error| self.device().failure(error.to_string()))?;
        let mut rest = mapped.slice(..);
        let mut pieces = Vec::new();
        for source in chunk.chunks(piece_bytes(chunk.len())) {
            let (destination, after) = rest.split_at(source.len());
            pieces.push((destination, source));
            rest = after;
        }
        pieces.into_par_iter().for_each(|(mut destination, source)| destination.copy_from_slice(source));
        drop(mapped);
        staging.buffer.unmap();
        Ok(())
    }
}
