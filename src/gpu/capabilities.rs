//! What a device offers, and how much of it lanework uses.

use std::fmt;
use std::str::FromStr;

use crate::{Error, Result};

/// How much of an adapter the kernels may use.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Tier {
    /// WebGPU's default limits and no optional shader feature.
    Baseline,
    /// Whatever the adapter has, through WGSL.
    #[default]
    Native,
    /// The native tier, with large sorts and products of bit matrices in CUDA. It needs the `cuda` feature and an
    /// NVIDIA card of compute capability 8.0 or later, and is chosen wherever those are and no tier is named.
    Cuda,
}

impl FromStr for Tier {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        match name.trim().to_ascii_lowercase().as_str() {
            "baseline" => Ok(Self::Baseline),
            "native" => Ok(Self::Native),
            "cuda" => Ok(Self::Cuda),
            _ => Err(Error::invalid(format!("there is no tier `{name}`; choose baseline, native or cuda"))),
        }
    }
}

impl fmt::Display for Tier {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Baseline => "baseline",
            Self::Native => "native",
            Self::Cuda => "cuda",
        })
    }
}

/// An optional feature that [`GpuBuilder::without`](crate::GpuBuilder::without) can turn off.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Feature {
    /// Hardware `f64`.
    F64,
    /// Hardware `i64` and `u64`.
    I64,
    /// Subgroup operations.
    Subgroups,
    /// Memory that CUDA and wgpu both use. See [`CudaStatus`](crate::CudaStatus).
    CudaMemory,
    /// Semaphores that CUDA and wgpu both use.
    CudaSemaphores,
}

/// A limit that [`GpuBuilder::limit`](crate::GpuBuilder::limit) can lower.
/// Each is a field of [`Capabilities`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Limit {
    /// [`Capabilities::binding_bytes`].
    BindingBytes,
    /// [`Capabilities::memory_bytes`].
    MemoryBytes,
    /// [`Capabilities::storage_bindings`].
    StorageBindings,
    /// [`Capabilities::submission_microseconds`].
    SubmissionMicroseconds,
    /// [`Capabilities::workgroup_invocations`].
    WorkgroupInvocations,
    /// [`Capabilities::workgroup_memory_bytes`].
    WorkgroupMemoryBytes,
    /// [`Capabilities::workgroups_per_dimension`].
    WorkgroupsPerDimension,
}

/// The features and limits that kernels may use on a device.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Capabilities {
    /// Whether `f64` is computed in hardware.
    pub native_f64: bool,
    /// Whether `i64` and `u64` are computed in hardware.
    pub native_i64: bool,
    /// Whether kernels use subgroup operations.
    pub subgroups: bool,
    /// Whether [`Recorder::timed`](crate::Recorder::timed) works.
    pub timestamps: bool,
    /// Whether a kernel asks for its writes to reach the other invocations of its workgroup.
    pub(crate) coherent: bool,
    /// Whether the device keeps every access within its binding, with no help from the shader.
    pub(crate) guards_buffers: bool,
    /// Whether a large array gets an allocation of its own, which this driver makes far sooner.
    pub(crate) dedicates_arrays: bool,
    /// Whether the back end's shader compilers are slow on long code, as FXC and DXC are.
    pub(crate) short_code: bool,
    /// Whether the driver may end long loops early without a word, as Mesa 22.3's software adapters do.
    pub(crate) may_cut_loops: bool,
    /// The most bytes in one binding. A longer array is held in several buffers.
    pub binding_bytes: u64,
    /// The most bytes in an array, if there is the memory.
    pub array_bytes: u64,
    /// A cap on the device memory that lanework holds. Without one, the driver decides. An open device that shares the
    /// host's memory has two thirds of that.
    pub memory_bytes: Option<u64>,
    /// The most arrays that one kernel can bind.
    pub storage_bindings: u32,
    /// The most work in a dispatch or a submission, as the time that an NVIDIA H200 takes for it. Displays reset a GPU
    /// after two seconds, and a laptop's is up to a hundred times slower. It is 10 ms, or 2 ms for each GiB of a
    /// large card that lanework opened itself.
    pub submission_microseconds: u64,
    /// The most invocations in a workgroup.
    pub workgroup_invocations: u32,
    /// The most bytes of workgroup memory.
    pub workgroup_memory_bytes: u32,
    /// The most workgroups along one dimension of a dispatch.
    pub workgroups_per_dimension: u32,
}

/// Kernels index with `u32` and add tile sizes to indices, so they keep the top bit free.
const LARGEST_BINDING: u64 = 1 << 31;

/// More than any GPU's memory. On a 32-bit host an array is no larger than a slice can be, so that its bytes, and the
/// sum of two lengths, fit a `usize`.
const LARGEST_ARRAY: u64 = if usize::BITS < 64 { (1 << 31) - 16 } else { 1 << 40 };

/// A software adapter would take minutes over a longer one.
pub(super) const LARGEST_SOFTWARE_ARRAY: u64 = 4 << 30;

/// The most buffers in an array.
pub(super) const MOST_SEGMENTS: u64 = 1 << 16;

/// The square of this fits in the `u32` that kernels unfold their grid in.
const WIDEST_GRID: u32 = u16::MAX as u32;

impl Capabilities {
    pub(crate) fn new(info: &wgpu::AdapterInfo, features: wgpu::Features, limits: &wgpu::Limits) -> Self {
        let binding = limits.max_storage_buffer_binding_size.min(limits.max_buffer_size);
        let is_nvidia_vulkan = (info.backend, info.driver.as_str()) == (wgpu::Backend::Vulkan, "NVIDIA");
        Self {
            // naga reaches the bits of an f64 only through a u64.
            native_f64: features.contains(wgpu::Features::SHADER_F64 | wgpu::Features::SHADER_INT64),
            native_i64: features.contains(wgpu::Features::SHADER_INT64),
            subgroups: features.contains(wgpu::Features::SUBGROUP) && has_sound_subgroups(info),
            // On NVIDIA's cards a workgroup shares one cache, so its barriers need no more. Their Vulkan driver sends a
            // coherent buffer's loads past that cache, which slows factoring a band by a sixth.
            coherent: features.contains(wgpu::Features::MEMORY_DECORATION_COHERENT) && !is_nvidia_vulkan,
            // wgpu turns on `robustBufferAccess2`, which that driver has.
            guards_buffers: is_nvidia_vulkan,
            dedicates_arrays: is_nvidia_vulkan
                && cfg!(target_os = "linux")
                && info.device_type == wgpu::DeviceType::DiscreteGpu,
            short_code: info.backend == wgpu::Backend::Dx12,
            may_cut_loops: info.device_type == wgpu::DeviceType::Cpu || info.name.contains("llvmpipe"),
            timestamps: features.contains(wgpu::Features::TIMESTAMP_QUERY),
            binding_bytes: binding.min(LARGEST_BINDING).min(LARGEST_ARRAY) / 16 * 16,
            array_bytes: LARGEST_ARRAY,
            memory_bytes: None,
            storage_bindings: limits.max_storage_buffers_per_shader_stage,
            submission_microseconds: super::watchdog::LEAST_MICROSECONDS,
            workgroup_invocations: limits
                .max_compute_invocations_per_workgroup
                .min(limits.max_compute_workgroup_size_x),
            workgroup_memory_bytes: limits.max_compute_workgroup_storage_size,
            workgroups_per_dimension: limits.max_compute_workgroups_per_dimension.min(WIDEST_GRID),
        }
    }

    pub(crate) fn remove(&mut self, feature: Feature) {
        match feature {
            Feature::F64 => self.native_f64 = false,
            Feature::I64 => self.native_i64 = false,
            Feature::Subgroups => self.subgroups = false,
            Feature::CudaMemory | Feature::CudaSemaphores => {}
        }
    }

    pub(crate) fn lower(&mut self, limit: Limit, value: u64) {
        let lower = |field: &mut u32| *field = value.min((*field).into()) as u32;
        match limit {
            Limit::BindingBytes => self.binding_bytes = self.binding_bytes.min(value / 16 * 16),
            Limit::MemoryBytes => self.memory_bytes = Some(self.memory_bytes.map_or(value, |cap| cap.min(value))),
            Limit::StorageBindings => lower(&mut self.storage_bindings),
            Limit::SubmissionMicroseconds => self.submission_microseconds = self.submission_microseconds.min(value),
            Limit::WorkgroupInvocations => lower(&mut self.workgroup_invocations),
            Limit::WorkgroupMemoryBytes => lower(&mut self.workgroup_memory_bytes),
            Limit::WorkgroupsPerDimension => lower(&mut self.workgroups_per_dimension),
        }
    }
}

/// A browser may offer subgroups, but naga writes no `enable subgroups;` for it, so it refuses the shader. SwiftShader
/// takes gigabytes to compile the sort that uses them.
fn has_sound_subgroups(info: &wgpu::AdapterInfo) -> bool {
    info.backend != wgpu::Backend::BrowserWebGpu && !info.name.contains("SwiftShader")
}

/// The part of what is on offer that `tier` uses. All tiers take timestamps, which don't change a kernel, and coherent
/// buffers, which only give it what WGSL promises.
pub(crate) fn requirements(
    tier: Tier,
    features: wgpu::Features,
    limits: wgpu::Limits,
) -> (wgpu::Features, wgpu::Limits) {
    use wgpu::Features as F;
    let always = F::TIMESTAMP_QUERY | F::MEMORY_DECORATION_COHERENT;
    match tier {
        Tier::Baseline => (features & always, wgpu::Limits::defaults().or_worse_values_from(&limits)),
        Tier::Native | Tier::Cuda => (features & (always | F::SHADER_F64 | F::SHADER_INT64 | F::SUBGROUP), limits),
    }
}
