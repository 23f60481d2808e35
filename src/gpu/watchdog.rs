//! How much work a submission may hold on each adapter.
//!
//! Windows and amdgpu reset a GPU whose submission runs for two seconds. A laptop's GPU is up to a hundred times slower
//! than the H200 that [`Work`](super::Work) is measured on, so it gets 10 ms of that. A large card needs longer
//! dispatches to stay busy, and is known by its memory: none is slower than an H200 by much more than 500 over its GiB.

/// For an adapter that is not known to be fast.
pub(super) const LEAST_MICROSECONDS: u64 = 10_000;

const MICROSECONDS_FOR_A_GIB: u64 = 2000;

pub(super) fn submission_microseconds(adapter: &wgpu::Adapter) -> u64 {
    let is_discrete = adapter.get_info().device_type == wgpu::DeviceType::DiscreteGpu;
    let own_bytes = is_discrete.then(|| vulkan_bytes(adapter).or_else(|| dx12_bytes(adapter))).flatten();
    ((own_bytes.unwrap_or(0) >> 30) * MICROSECONDS_FOR_A_GIB).max(LEAST_MICROSECONDS)
}

/// The largest heap on the card.
#[cfg(any(target_os = "linux", windows))]
fn vulkan_bytes(adapter: &wgpu::Adapter) -> Option<u64> {
    const DEVICE_LOCAL: u32 = 1;
    // SAFETY: the handles are only read, while the adapter lives.
    let memory = unsafe {
        let adapter = adapter.as_hal::<wgpu::hal::api::Vulkan>()?;
        adapter.shared_instance().raw_instance().get_physical_device_memory_properties(adapter.raw_physical_device())
    };
    let heaps = memory.memory_heaps_as_slice().iter();
    heaps.filter(|heap| heap.flags.as_raw() & DEVICE_LOCAL != 0).map(|heap| heap.size).max()
}

#[cfg(not(any(target_os = "linux", windows)))]
fn vulkan_bytes(_: &wgpu::Adapter) -> Option<u64> {
    None
}

#[cfg(windows)]
fn dx12_bytes(adapter: &wgpu::Adapter) -> Option<u64> {
    // SAFETY: the handle is only read, while the adapter lives.
    let description = unsafe { adapter.as_hal::<wgpu::hal::api::Dx12>()?.raw_adapter().GetDesc1() };
    Some(description.ok()?.DedicatedVideoMemory as u64)
}

#[cfg(not(windows))]
fn dx12_bytes(_: &wgpu::Adapter) -> Option<u64> {
    None
}
