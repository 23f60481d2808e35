//! Sharing memory and a semaphore between Vulkan and CUDA, by file descriptor.

mod memory;
mod semaphore;

use std::os::fd::{AsRawFd, FromRawFd, IntoRawFd, OwnedFd};

use ash::{khr, vk};
pub(super) use memory::Exports;
pub(super) use semaphore::Semaphore;
use wgpu::hal::api::Vulkan;
use wgpu::hal::vulkan::CreateDeviceCallbackArgs;

use crate::Result;

/// Opens an NVIDIA card's device with the extension that exports semaphores, which wgpu does not ask for.
pub(crate) fn request_device(
    adapter: &wgpu::Adapter,
    wanted: &wgpu::DeviceDescriptor<'_>,
) -> Option<(wgpu::Device, wgpu::Queue)> {
    let extension = khr::external_semaphore_fd::NAME;
    // SAFETY: the adapter has the extension, and the features and limits are among its own.
    unsafe {
        let raw = adapter.as_hal::<Vulkan>().filter(|_| adapter.get_info().vendor == super::NVIDIA)?;
        if !raw.physical_device_capabilities().supports_extension(extension) {
            return None;
        }
        let extend = Box::new(|arguments: CreateDeviceCallbackArgs<'_, '_, '_>| arguments.extensions.push(extension));
        let (features, limits) = (wanted.required_features, &wanted.required_limits);
        let opened = raw.open_with_callback(features, limits, &wanted.memory_hints, Some(extend)).ok()?;
        adapter.create_device_from_hal(opened, wanted).ok()
    }
}

pub(super) fn uuid(device: &wgpu::Device) -> Option<[u8; 16]> {
    let mut ids = vk::PhysicalDeviceIDProperties::default();
    // SAFETY: the handles are only read, and the query is part of Vulkan 1.1.
    unsafe {
        let raw = device.as_hal::<Vulkan>()?;
        let instance = Some(raw.shared_instance()).filter(|it| it.instance_api_version() >= vk::API_VERSION_1_1)?;
        let mut properties = vk::PhysicalDeviceProperties2::default().push_next(&mut ids);
        instance.raw_instance().get_physical_device_properties2(raw.raw_physical_device(), &mut properties);
    }
    Some(ids.device_uuid)
}

/// Hands a descriptor that Vulkan has just exported to CUDA, which keeps it only if it accepts it.
///
/// # Safety
/// Nothing else owns the descriptor.
unsafe fn import<T>(descriptor: i32, call: impl FnOnce(i32) -> Result<T>) -> Option<T> {
    // SAFETY: the caller's promise.
    let descriptor = unsafe { OwnedFd::from_raw_fd(descriptor) };
    let imported =
        call(descriptor.as_raw_fd()).inspect_err(|error| log::warn!("CUDA refused to share: {error}")).ok()?;
    let _kept_by_cuda = descriptor.into_raw_fd();
    Some(imported)
}
