//! One uniform slot for each launch.
//!
//! `write_buffer` lands at whichever submission comes next, on any thread, so a slot belongs to one
//! launch until that launch is submitted. A caller's encoder may be submitted late or never, so its
//! slots are never reused.

use wgpu::BufferUsages;

use super::Gpu;
use super::memory::Allocation;
use crate::Result;

/// The most bytes of parameters in a launch. WebGPU allows no coarser alignment of uniform offsets.
pub(super) const SLOT_BYTES: usize = 256;

const OWNED_PAGE_SLOTS: usize = 256;
const BORROWED_PAGE_SLOTS: usize = 16;
const MOST_IDLE: usize = 8;

/// A uniform buffer of slots.
pub(super) struct Page {
    allocation: Allocation,
    bind_group: wgpu::BindGroup,
    /// The slots in use.
    contents: Vec<u8>,
}

pub(super) fn layout(device: &wgpu::Device) -> wgpu::BindGroupLayout {
    let entry = wgpu::BindGroupLayoutEntry {
        binding: 0,
        visibility: wgpu::ShaderStages::COMPUTE,
        ty: wgpu::BindingType::Buffer {
            ty: wgpu::BufferBindingType::Uniform,
            has_dynamic_offset: true,
            min_binding_size: wgpu::BufferSize::new(SLOT_BYTES as u64),
        },
        count: None,
    };
    device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: Some("parameters"), entries: &[entry] })
}

impl Page {
    fn new(gpu: &Gpu, slots: usize) -> Result<Self> {
        let allocation = gpu.allocate((slots * SLOT_BYTES) as u64, BufferUsages::UNIFORM | BufferUsages::COPY_DST)?;
        let slot = wgpu::BufferBinding {
            buffer: &allocation.buffer,
            offset: 0,
            size: wgpu::BufferSize::new(SLOT_BYTES as u64),
        };
        let descriptor = wgpu::BindGroupDescriptor {
            label: Some("parameters"),
            layout: &gpu.0.parameter_layout,
            entries: &[wgpu::BindGroupEntry { binding: 0, resource: wgpu::BindingResource::Buffer(slot) }],
        };
        let bind_group = gpu.device().guarded(|device| device.create_bind_group(&descriptor))?;
        Ok(Self { allocation, bind_group, contents: Vec::new() })
    }

    fn is_full(&self) -> bool {
        self.contents.len() as u64 == self.allocation.buffer.size()
    }

    fn write_from(&self, gpu: &Gpu, offset: usize) -> Result<()> {
        let device = gpu.device();
        device.guarded(|_| device.queue.write_buffer(&self.allocation.buffer, offset as u64, &self.contents[offset..]))
    }
}

/// The pages of one recorder.
#[derive(Default)]
pub(super) struct Slots {
    pages: Vec<Page>,
}

impl Slots {
    /// Puts `bytes` in a fresh slot, and returns its bind group and dynamic offset.
    /// The slot of a borrowed encoder is written at once, and any other by [`Slots::write`].
    pub(super) fn push(
        &mut self,
        gpu: &Gpu,
        bytes: &[u8; SLOT_BYTES],
        borrowed: bool,
    ) -> Result<(wgpu::BindGroup, u32)> {
        if self.pages.last().is_none_or(Page::is_full) {
            self.pages.push(match gpu.0.parameters.take(|_| !borrowed) {
                Some(idle) => idle,
                None => Page::new(gpu, if borrowed { BORROWED_PAGE_SLOTS } else { OWNED_PAGE_SLOTS })?,
            });
        }
        let last = self.pages.len() - 1;
        let page = &mut self.pages[last];
        let offset = page.contents.len();
        page.contents.extend_from_slice(bytes);
        if borrowed {
            page.write_from(gpu, offset)?;
        }
        Ok((page.bind_group.clone(), offset as u32))
    }

    /// Queues the writes of an owned recorder's slots, just before its submission.
    pub(super) fn write(&self, gpu: &Gpu) -> Result<()> {
        self.pages.iter().try_for_each(|page| page.write_from(gpu, 0))
    }

    /// Frees the pages for reuse. The queue orders later writes after the submission that read them.
    pub(super) fn recycle(self, gpu: &Gpu) {
        for mut page in self.pages {
            page.contents.clear();
            gpu.0.parameters.put(page, MOST_IDLE);
        }
    }
}
