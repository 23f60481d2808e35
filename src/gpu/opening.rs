//! Asking an adapter for its device.

use crate::Feature;

/// NVIDIA's PCI vendor number.
pub(crate) const NVIDIA: u32 = 0x10de;

type Opened = (wgpu::Device, wgpu::Queue);

/// Opens the device, with what CUDA needs of it if `for_cuda`.
pub(super) async fn open(
    adapter: &wgpu::Adapter,
    wanted: &wgpu::DeviceDescriptor<'_>,
    removed: &[Feature],
    for_cuda: bool,
) -> Result<Opened, wgpu::RequestDeviceError> {
    let is_nvidia = adapter.get_info().vendor == NVIDIA;
    let for_compute = !removed.contains(&Feature::ComputeQueue);
    match is_nvidia.then(|| open_vulkan(adapter, wanted, for_compute, for_cuda)).flatten() {
        Some(opened) => Ok(opened),
        None => adapter.request_device(wanted).await,
    }
}

/// Opens an NVIDIA card with two things that wgpu doesn't ask for.
///
/// One is a queue that cannot draw. On that, a multiprocessor of an H200 keeps 100 KiB of workgroup memory resident, and
/// on wgpu's own queue only 48. The other is the extension that exports semaphores to CUDA.
#[cfg(any(target_os = "linux", windows))]
fn open_vulkan(
    adapter: &wgpu::Adapter,
    wanted: &wgpu::DeviceDescriptor<'_>,
    for_compute: bool,
    for_cuda: bool,
) -> Option<Opened> {
    use wgpu::hal::vulkan::{Api, CreateDeviceCallbackArgs};
    const GRAPHICS: u32 = 1;
    const COMPUTE: u32 = 2;
    const SEMAPHORES: &std::ffi::CStr = c"VK_KHR_external_semaphore_fd";

    // SAFETY: the family, the extension, the features and the limits are among the adapter's own.
    unsafe {
        let raw = adapter.as_hal::<Api>()?;
        let instance = raw.shared_instance().raw_instance();
        let families = instance.get_physical_device_queue_family_properties(raw.raw_physical_device());
        let family = families.iter().position(|family| {
            for_compute
                && family.queue_flags.as_raw() & (GRAPHICS | COMPUTE) == COMPUTE
                && family.timestamp_valid_bits > 0
        });
        let shares = for_cuda && raw.physical_device_capabilities().supports_extension(SEMAPHORES);
        let mut wanted = wanted.clone();
        if family.is_some() {
            // wgpu would submit a render pass to any queue. With this limit it refuses one that has a colour target.
            wanted.required_limits.max_color_attachments = 0;
        }
        let adjust = Box::new(|arguments: CreateDeviceCallbackArgs<'_, '_, '_>| {
            arguments.queue_create_infos[0].queue_family_index = family.unwrap_or(0) as u32;
            arguments.extensions.extend(shares.then_some(SEMAPHORES));
        });
        let (features, limits) = (wanted.required_features, &wanted.required_limits);
        let opened = raw.open_with_callback(features, limits, &wanted.memory_hints, Some(adjust)).ok()?;
        adapter.create_device_from_hal(opened, &wanted).ok()
    }
}

#[cfg(not(any(target_os = "linux", windows)))]
fn open_vulkan(_: &wgpu::Adapter, _: &wgpu::DeviceDescriptor<'_>, _: bool, _: bool) -> Option<Opened> {
    None
}
