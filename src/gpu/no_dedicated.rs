//! A system on which every buffer comes from wgpu's allocator.

pub(crate) enum Dedicated {}

impl Dedicated {
    pub(crate) fn new(_: &wgpu::Device) -> Option<Self> {
        None
    }

    pub(super) fn buffer(&self, _: &wgpu::BufferDescriptor<'_>, _: u64) -> Option<wgpu::Buffer> {
        match *self {}
    }

    pub(super) fn trim(&self) {}
}
