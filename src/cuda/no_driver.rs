//! The driver of a build without the `cuda` feature, which is never found.

use super::{Command, CudaStatus, Kernel, unavailable};
use crate::gpu::Device;
use crate::{Feature, Result};

pub(crate) fn request_device(_: &wgpu::Adapter, _: &wgpu::DeviceDescriptor<'_>) -> Option<(wgpu::Device, wgpu::Queue)> {
    None
}

pub(super) enum Driver {}

impl Driver {
    pub(super) fn find(_: &Device, _: &[Feature]) -> Result<Self> {
        Err(unavailable("this build lacks the `cuda` feature"))
    }

    pub(super) fn compute_capability(&self) -> (u32, u32) {
        match *self {}
    }

    pub(super) fn multiprocessors(&self) -> u32 {
        match *self {}
    }

    pub(super) fn status(&self) -> Result<CudaStatus> {
        match *self {}
    }

    pub(super) fn export(&self, _: &wgpu::BufferDescriptor<'_>) -> Option<wgpu::Buffer> {
        match *self {}
    }

    pub(super) fn address(&self, _: &wgpu::Buffer) -> Option<u64> {
        match *self {}
    }

    pub(super) fn kernel(&self, _: &'static str, _: &'static str) -> Result<Kernel> {
        match *self {}
    }

    pub(super) fn run(&self, _: &Device, _: &[Command]) -> Result<()> {
        match *self {}
    }

    pub(super) fn run_on_copy(&self, _: &mut [u8], _: u64, _: impl FnOnce(u64) -> Vec<Command>) -> Result<()> {
        match *self {}
    }
}
