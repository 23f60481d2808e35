//! Turning views into storage bindings, and bindings into bind groups.

use std::collections::HashMap;
use std::ops::{Range, RangeBounds};

use super::array::check_element;
use super::memory::Allocation;
use super::shader::Pipeline;
use super::storage::{Region, Span, Storage};
use super::view::resolve;
use super::{Array, Gpu};
use crate::error::check_limit;
use crate::{Element, Error, Result};

/// WebGPU allows no coarser alignment of storage offsets.
const OFFSET_ALIGNMENT: u64 = 256;

/// A recorder forgets its bind groups past this many, since they keep their buffers alive.
const MOST_CACHED: usize = 256;

/// A range of a buffer as wgpu binds it.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Bound {
    pub(super) buffer: wgpu::Buffer,
    pub(super) bytes: Range<u64>,
}

impl Span<'_> {
    /// Whether the span can be reached as whole 16-byte packs.
    pub(super) fn is_packable(&self) -> bool {
        let starts_on_a_pack = self.first_region().bytes.start.is_multiple_of(16);
        let ends_inside = self.regions().all(|region| region.bytes.end.next_multiple_of(16) <= region.buffer.size());
        starts_on_a_pack
            && ends_inside
            && (self.segments().count() == 1 || self.storage.segment_bytes.is_multiple_of(16))
    }

    /// A binding for each segment, and the bytes in the first that precede the span. `stride` is the size of the
    /// elements of the WGSL array.
    ///
    /// One segment is bound from the nearest offset below that wgpu allows and that starts an element. Several are
    /// bound from their starts.
    pub(super) fn bind(&self, stride: u64) -> (impl Iterator<Item = Bound>, u64) {
        let mut lead = match self.segments().count() {
            1 => self.first_region().bytes.start % (stride * (OFFSET_ALIGNMENT >> stride.trailing_zeros()).max(1)),
            _ => self.bytes.start % self.storage.segment_bytes,
        };
        let before = lead;
        let bound = move |region: Region<'_>| Bound {
            buffer: region.buffer.clone(),
            bytes: region.bytes.start - std::mem::take(&mut lead)..region.bytes.end.next_multiple_of(stride),
        };
        (self.regions().map(bound), before)
    }
}

/// The bind groups that one recorder has made.
#[derive(Default)]
pub(super) struct BindGroups {
    cached: HashMap<(wgpu::BindGroupLayout, Vec<Bound>), wgpu::BindGroup>,
}

impl BindGroups {
    /// The bind group of a launch, reused if this recorder has made it before.
    pub(super) fn get(&mut self, gpu: &Gpu, pipeline: &Pipeline, bound: Vec<Bound>) -> Result<wgpu::BindGroup> {
        let key = (pipeline.layout.clone(), bound);
        if let Some(group) = self.cached.get(&key) {
            return Ok(group.clone());
        }
        if self.cached.len() == MOST_CACHED {
            self.cached.clear();
        }
        let group = bind_group(gpu, &key.0, &key.1)?;
        self.cached.insert(key, group.clone());
        Ok(group)
    }
}

pub(super) fn bind_group(gpu: &Gpu, layout: &wgpu::BindGroupLayout, bound: &[Bound]) -> Result<wgpu::BindGroup> {
    let entries: Vec<_> = (0..)
        .zip(bound)
        .map(|(binding, Bound { buffer, bytes })| {
            let range = wgpu::BufferBinding {
                buffer,
                offset: bytes.start,
                size: wgpu::BufferSize::new(bytes.end - bytes.start),
            };
            wgpu::BindGroupEntry { binding, resource: wgpu::BindingResource::Buffer(range) }
        })
        .collect();
    gpu.device().guarded(|device| {
        device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries: &entries })
    })
}

/// The layout of storage bindings, given whether each is written.
pub(super) fn storage_layout(device: &wgpu::Device, written: impl Iterator<Item = bool>) -> wgpu::BindGroupLayout {
    let entries: Vec<_> = (0..)
        .zip(written)
        .map(|(binding, written)| wgpu::BindGroupLayoutEntry {
            binding,
            visibility: wgpu::ShaderStages::COMPUTE,
            ty: wgpu::BindingType::Buffer {
                ty: wgpu::BufferBindingType::Storage { read_only: !written },
                has_dynamic_offset: false,
                min_binding_size: None,
            },
            count: None,
        })
        .collect();
    device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries: &entries })
}

impl Gpu {
    /// A stand-in for an empty view, which wgpu cannot bind. Each binding has its own, so none alias.
    pub(super) fn placeholder(&self, binding: usize, stride: u64) -> Result<Bound> {
        let mut placeholders = super::pool::lock(&self.0.placeholders);
        let buffer = match placeholders.get(&(binding, stride)) {
            Some(known) => known.buffer.clone(),
            None => {
                let new = self.allocate(stride, wgpu::BufferUsages::STORAGE)?;
                placeholders.entry((binding, stride)).or_insert(new).buffer.clone()
            }
        };
        Ok(Bound { buffer, bytes: 0..stride })
    }

    /// An array over a range of elements of a caller's buffer.
    pub(crate) fn wrap<T: Element>(
        &self,
        buffer: &wgpu::Buffer,
        elements: impl RangeBounds<usize>,
    ) -> Result<Array<T>> {
        check_element::<T>()?;
        check_limit("bytes in a buffer to wrap on this host", buffer.size(), isize::MAX as u64)?;
        let words = buffer.size() / 4;
        let range = resolve(elements, (words * 4 / size_of::<T>() as u64) as usize, "elements")?;
        let array = Array::new(Storage::of_buffer::<T>(self, Allocation::borrowed(buffer.clone())), range);
        array.view().span().check(self, wgpu::BufferUsages::STORAGE, "the array")?;
        if words > 0 {
            // A buffer doesn't name its device, so bind it once to find out.
            let layout = self.device().guarded(|device| storage_layout(device, [false].into_iter()))?;
            bind_group(self, &layout, &[Bound { buffer: buffer.clone(), bytes: 0..4 }]).map_err(
                |error| match error {
                    Error::Backend { message } if message.contains("doesn't match") => {
                        Error::WrongDevice { what: "the buffer".into() }
                    }
                    other => other,
                },
            )?;
        }
        Ok(array)
    }
}
