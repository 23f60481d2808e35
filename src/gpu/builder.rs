//! Opening a device.

use wgpu::MemoryHints;

use super::capabilities::{LARGEST_SOFTWARE_ARRAY, MOST_SEGMENTS, requirements};
use super::device::Device;
use super::host::HostMemory;
use super::{Adapter, AdapterKind, Capabilities, Feature, Gpu, Limit, Tier, adapter, traced};
use crate::cuda::{self, Cuda};
use crate::{Error, Result};

/// Options for opening a [`Gpu`].
///
/// ```
/// use lanework::{Gpu, Limit, Tier};
///
/// let gpu = Gpu::builder().tier(Tier::Baseline).limit(Limit::MemoryBytes, 1 << 30).open()?;
/// assert!(!gpu.capabilities().subgroups);
/// # Ok::<(), lanework::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct GpuBuilder {
    adapter: Option<String>,
    turn: usize,
    require_gpu: bool,
    tier: Option<Tier>,
    removed: Vec<Feature>,
    lowered: Vec<(Limit, u64)>,
}

fn environment(name: &str) -> Option<String> {
    std::env::var(name).ok().filter(|value| !value.is_empty())
}

impl GpuBuilder {
    /// Picks an adapter by its index in [`Adapter::list`] or by part of its name, in any letter case.
    /// The default is `LANEWORK_ADAPTER`, or else the fastest adapter that `CUDA_VISIBLE_DEVICES` and its like allow.
    pub fn adapter(mut self, name_or_index: impl Into<String>) -> Self {
        self.adapter = Some(name_or_index.into());
        self
    }

    /// Picks among equally good adapters, counting round and round.
    pub(crate) fn turn(mut self, turn: usize) -> Self {
        self.turn = turn;
        self
    }

    /// Whether to refuse a software adapter. The default is to accept one.
    pub fn require_gpu(mut self, require: bool) -> Self {
        self.require_gpu = require;
        self
    }

    /// Picks the tier. The default is `LANEWORK_TIER`, or else [`Tier::Cuda`] where it is available, or else
    /// [`Tier::Native`]. A borrowed device gets the CUDA tier only by name.
    pub fn tier(mut self, tier: Tier) -> Self {
        self.tier = Some(tier);
        self
    }

    /// Works as if the adapter lacked `feature`.
    pub fn without(mut self, feature: Feature) -> Self {
        self.removed.push(feature);
        self
    }

    /// Lowers a limit to `value`. A value above the adapter's own changes nothing.
    pub fn limit(mut self, limit: Limit, value: u64) -> Self {
        self.lowered.push((limit, value));
        self
    }

    /// Opens the device, blocking until it is ready. A browser needs [`open_async`](Self::open_async).
    pub fn open(&self) -> Result<Gpu> {
        let open = || super::lifetime::one_at_a_time(|| super::block_on(self.open_async()));
        traced(format_args!("opening the device"), open)
    }

    /// Opens the device.
    pub async fn open_async(&self) -> Result<Gpu> {
        let tier = self.chosen_tier()?;
        let wanted = self.adapter.clone().or_else(|| environment("LANEWORK_ADAPTER"));
        let (adapter, raw) = adapter::choose(wanted.as_deref(), self.turn, self.require_gpu).await?;
        let raw = adapter::within_budget(&adapter, raw).await;
        let (required_features, required_limits) = requirements(tier.unwrap_or_default(), raw.features(), raw.limits());
        // Small blocks are quick to allocate, and suffice where large arrays don't come from them.
        let has_small_blocks = adapter.capabilities.dedicates_arrays;
        let descriptor = wgpu::DeviceDescriptor {
            label: Some("lanework"),
            memory_hints: if has_small_blocks { MemoryHints::MemoryUsage } else { MemoryHints::Performance },
            required_features,
            required_limits,
            ..Default::default()
        };
        let for_cuda = matches!(tier, None | Some(Tier::Cuda)).then(|| cuda::request_device(&raw, &descriptor));
        let (device, queue) = match for_cuda.flatten() {
            Some(opened) => opened,
            None => raw
                .request_device(&descriptor)
                .await
                .map_err(|error| Error::NoAdapter { message: format!("{adapter} could not be opened: {error}") })?,
        };
        if adapter.kind == AdapterKind::Software {
            log::warn!("running on the software adapter {adapter}");
        }
        self.finish(Device::owned(device, queue), adapter, tier)
    }

    /// Runs on a device that the caller owns.
    pub(crate) fn borrow(&self, device: wgpu::Device, queue: wgpu::Queue) -> Result<Gpu> {
        if device.queue() != queue {
            return Err(Error::WrongDevice { what: "the queue".into() });
        }
        let adapter = Adapter::describe(device.adapter_info(), device.features(), &device.limits());
        self.finish(Device::borrowed(device, queue), adapter, self.chosen_tier()?.or(Some(Tier::Native)))
    }

    fn chosen_tier(&self) -> Result<Option<Tier>> {
        match (self.tier, environment("LANEWORK_TIER")) {
            (Some(tier), _) => Ok(Some(tier)),
            (None, Some(name)) => {
                name.parse().map(Some).map_err(|error| Error::invalid(format!("LANEWORK_TIER: {error}")))
            }
            (None, None) => Ok(None),
        }
    }

    fn finish(&self, device: Device, adapter: Adapter, named: Option<Tier>) -> Result<Gpu> {
        let cuda = match named {
            Some(Tier::Cuda) => Ok(Cuda::open(&device, &self.removed, true)?),
            Some(tier) => Err(format!("CUDA is not used at the {tier} tier")),
            None => Cuda::open(&device, &self.removed, false).map_err(|reason| reason.to_string()),
        };
        let tier = if cuda.is_ok() { Tier::Cuda } else { named.unwrap_or_default() };
        let (features, limits) = requirements(tier, device.raw.features(), device.raw.limits());
        let mut capabilities = Capabilities::new(&device.raw.adapter_info(), features, &limits);
        capabilities.submission_microseconds = adapter.capabilities.submission_microseconds;
        let host = (adapter.kind != AdapterKind::Discrete).then(HostMemory::new).flatten();
        if let Some(host) = &host {
            capabilities.memory_bytes = Some(host.device_share());
            capabilities.array_bytes = capabilities.array_bytes.min(host.device_share());
        }
        for &feature in &self.removed {
            capabilities.remove(feature);
        }
        for &(limit, value) in &self.lowered {
            capabilities.lower(limit, value);
        }
        let largest = if adapter.kind == AdapterKind::Software { LARGEST_SOFTWARE_ARRAY } else { u64::MAX };
        capabilities.array_bytes =
            capabilities.array_bytes.min(largest).min(MOST_SEGMENTS * capabilities.binding_bytes);
        Gpu::new(device, adapter, tier, capabilities, cuda, host)
    }
}
