//! A system on which Vulkan and CUDA cannot share by file descriptor. Arrays are copied, and the host orders the work.

use std::sync::Arc;

use super::context::Context;
use crate::Result;
use crate::gpu::Device;

pub(crate) fn request_device(_: &wgpu::Adapter, _: &wgpu::DeviceDescriptor<'_>) -> Option<(wgpu::Device, wgpu::Queue)> {
    None
}

pub(super) fn uuid(_: &wgpu::Device) -> Option<[u8; 16]> {
    None
}

pub(super) enum Exports {}

impl Exports {
    pub(super) fn new(_: &wgpu::Device) -> Option<Self> {
        None
    }

    pub(super) fn try_out(&self, _: &Arc<Context>) -> bool {
        match *self {}
    }

    pub(super) fn buffer(&self, _: &wgpu::BufferDescriptor<'_>) -> Option<wgpu::Buffer> {
        match *self {}
    }

    pub(super) fn address(&self, _: &wgpu::Buffer, _: &Arc<Context>) -> Option<u64> {
        match *self {}
    }
}

pub(super) enum Semaphore {}

impl Semaphore {
    pub(super) fn new(_: &wgpu::Device, _: &Arc<Context>) -> Option<Self> {
        None
    }

    pub(super) fn order(&self, _: &Device, _: impl FnOnce() -> Result<()>) -> Result<()> {
        match *self {}
    }
}
