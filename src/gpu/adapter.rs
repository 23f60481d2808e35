//! Listing adapters and choosing one.

use std::fmt;
use std::sync::{Once, OnceLock};

use wgpu::Backends;

use super::Capabilities;
use super::assigned::{self, Identity};
use crate::{Error, Result};

/// What kind of hardware an adapter is. Kinds are ordered from the fastest to the slowest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum AdapterKind {
    /// A GPU with its own memory.
    Discrete,
    /// A GPU that shares the host's memory.
    Integrated,
    /// A GPU seen through a virtual machine.
    Virtual,
    /// The driver doesn't say.
    Unknown,
    /// Shaders run on the CPU.
    Software,
}

impl fmt::Display for AdapterKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Discrete => "discrete",
            Self::Integrated => "integrated",
            Self::Virtual => "virtual",
            Self::Unknown => "unknown",
            Self::Software => "software",
        })
    }
}

/// A GPU, or a software stand-in, as one back end sees it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Adapter {
    /// The name that the driver gives it.
    pub name: String,
    /// `"vulkan"`, `"metal"`, `"dx12"`, `"gl"` or `"webgpu"`.
    pub backend: &'static str,
    /// The kind of hardware.
    pub kind: AdapterKind,
    /// The driver's name and version.
    pub driver: String,
    /// What it offers at the native tier.
    pub capabilities: Capabilities,
}

impl Adapter {
    /// Lists the adapters that can run compute shaders, fastest first.
    /// `WGPU_BACKEND` restricts the back ends. In a browser the list is empty: use [`list_async`](Self::list_async).
    ///
    /// ```
    /// let adapters = lanework::Adapter::list();
    /// assert_eq!(lanework::Gpu::builder().adapter("0").open()?.adapter(), &adapters[0]);
    /// # Ok::<(), lanework::Error>(())
    /// ```
    pub fn list() -> Vec<Self> {
        super::lifetime::one_at_a_time(|| super::block_on(async { Ok(Self::list_async().await) })).unwrap_or_default()
    }

    /// [`Adapter::list`] without blocking.
    pub async fn list_async() -> Vec<Self> {
        with_gl(&enumerate(Backends::PRIMARY).await).await
    }

    pub(super) fn describe(info: wgpu::AdapterInfo, features: wgpu::Features, limits: &wgpu::Limits) -> Self {
        Self {
            capabilities: Capabilities::new(&info, features, limits),
            // A browser may keep the name to itself.
            name: if info.name.is_empty() { "an unnamed adapter".into() } else { info.name },
            backend: info.backend.to_str(),
            kind: match info.device_type {
                wgpu::DeviceType::DiscreteGpu => AdapterKind::Discrete,
                wgpu::DeviceType::IntegratedGpu => AdapterKind::Integrated,
                wgpu::DeviceType::VirtualGpu => AdapterKind::Virtual,
                wgpu::DeviceType::Other => AdapterKind::Unknown,
                wgpu::DeviceType::Cpu => AdapterKind::Software,
            },
            driver: format!("{} {}", info.driver, info.driver_info).trim().to_owned(),
        }
    }
}

impl fmt::Display for Adapter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} ({})", self.name, self.backend)
    }
}

/// The adapters of those `backends` that `WGPU_BACKEND` allows, fastest first.
async fn enumerate(backends: Backends) -> Vec<(Adapter, wgpu::Adapter)> {
    enumerate_within(backends, None).await
}

/// The same, for devices that refuse to allocate past `percent` of the memory that the system gives them.
async fn enumerate_within(backends: Backends, percent: Option<u8>) -> Vec<(Adapter, wgpu::Adapter)> {
    // The driver's debug layers are off in debug builds too, unless WGPU_VALIDATION or WGPU_DEBUG asks.
    let descriptor = wgpu::InstanceDescriptor {
        flags: wgpu::InstanceFlags::VALIDATION_INDIRECT_CALL,
        memory_budget_thresholds: wgpu::MemoryBudgetThresholds {
            for_resource_creation: percent,
            for_device_loss: None,
        },
        ..wgpu::InstanceDescriptor::new_without_display_handle()
    };
    let descriptor = descriptor.with_env();
    let instance =
        wgpu::Instance::new(wgpu::InstanceDescriptor { backends: descriptor.backends & backends, ..descriptor });
    // The last instance would unload the driver, under any thread that has used it and has yet to end.
    static KEEP_DRIVER: Once = Once::new();
    KEEP_DRIVER.call_once(|| std::mem::forget(instance.clone()));
    let mut found: Vec<_> = instance
        .enumerate_adapters(backends)
        .await
        .into_iter()
        .filter(|raw| raw.get_downlevel_capabilities().flags.contains(wgpu::DownlevelFlags::COMPUTE_SHADERS))
        .map(|raw| {
            let mut adapter = Adapter::describe(raw.get_info(), raw.features(), &raw.limits());
            adapter.capabilities.submission_microseconds = super::watchdog::submission_microseconds(&raw);
            (adapter, raw)
        })
        .collect();
    found.sort_by_key(|(adapter, _)| (adapter.kind, !adapter.capabilities.native_f64));
    found
}

/// Describes these adapters and those of GL, fastest first.
///
/// NVIDIA's driver deadlocks if one thread closes a GL context while another closes a Vulkan device.
/// So GL is asked only when needed, once, and the context that answers is never closed.
async fn with_gl(others: &[(Adapter, wgpu::Adapter)]) -> Vec<Adapter> {
    static GL: OnceLock<Vec<Adapter>> = OnceLock::new();
    if GL.get().is_none() {
        let found = enumerate(Backends::GL).await.leak();
        GL.get_or_init(|| found.iter().map(|(adapter, _)| adapter.clone()).collect());
    }
    let mut all: Vec<_> =
        others.iter().map(|(adapter, _)| adapter).chain(GL.get().into_iter().flatten()).cloned().collect();
    all.sort_by_key(|adapter| adapter.kind);
    all
}

const WHAT_TO_INSTALL: &str = if super::device::IN_BROWSER {
    "use a browser that has WebGPU turned on, and load the page from localhost or over HTTPS"
} else {
    "install your GPU's driver (on Linux, its Vulkan driver and libvulkan1), \
    or the software adapter lavapipe (on Debian and Ubuntu, the package mesa-vulkan-drivers)"
};

/// "4090" is part of a name, but "3" is an index even when there is no such adapter.
fn is_named(adapter: &Adapter, wanted: &str) -> bool {
    !is_index(wanted) && adapter.to_string().to_lowercase().contains(&wanted.to_lowercase())
}

fn is_index(wanted: &str) -> bool {
    wanted.len() <= 2 && wanted.parse::<u8>().is_ok()
}

/// The place of the adapter for this `turn`, among the fastest that a scheduler allows and that match `wanted`.
/// It is `None` where the whole list decides, with GL in it.
fn take_turn(openable: &[(Adapter, wgpu::Adapter)], wanted: &str, turn: usize) -> Result<Option<usize>> {
    if is_index(wanted) {
        return Ok(None);
    }
    let identities: Vec<_> = openable.iter().map(|(_, raw)| Identity::of(raw)).collect();
    let mut places = assigned::allowed(&identities, |name| std::env::var(name).ok())?;
    let is_restricted = places.len() < openable.len();
    places.retain(|&place| is_named(&openable[place].0, wanted));
    let Some((best, _)) = places.iter().min().map(|&place| &openable[place]) else {
        let message = "CUDA_VISIBLE_DEVICES or its like allows none of the GPUs, and there is no other adapter".into();
        return if is_restricted && wanted.is_empty() { Err(Error::NoAdapter { message }) } else { Ok(None) };
    };
    places.retain(|&place| (openable[place].0.kind, openable[place].0.backend) == (best.kind, best.backend));
    Ok((is_restricted || best.kind <= AdapterKind::Integrated).then(|| places[turn % places.len()]))
}

/// Picks the adapter with the index or part of a name in `wanted`, or else the fastest.
pub(super) async fn choose(wanted: Option<&str>, turn: usize, require_gpu: bool) -> Result<(Adapter, wgpu::Adapter)> {
    let refuse = |message| Err(Error::NoAdapter { message });
    let mut openable = enumerate(Backends::PRIMARY).await;
    let wanted = wanted.unwrap_or_default().trim();
    if let Some(place) = take_turn(&openable, wanted, turn)? {
        check_real(&openable[place].0, require_gpu)?;
        return Ok(openable.swap_remove(place));
    }
    let found = if openable.is_empty() {
        openable = enumerate(Backends::GL).await;
        openable.iter().map(|(adapter, _)| adapter.clone()).collect()
    } else {
        with_gl(&openable).await
    };
    if found.is_empty() {
        let restriction = std::env::var("WGPU_BACKEND").map(|names| format!(" with WGPU_BACKEND={names}"));
        return refuse(format!("no GPU adapter was found{}; {WHAT_TO_INSTALL}", restriction.unwrap_or_default()));
    }
    let by_index = wanted.parse().ok().filter(|&index: &usize| index < found.len());
    let by_name = || found.iter().position(|adapter| is_named(adapter, wanted));
    let Some(index) = by_index.or_else(by_name) else {
        let names: Vec<_> = found.iter().enumerate().map(|(index, adapter)| format!("{index}: {adapter}")).collect();
        return refuse(format!("no adapter matches `{wanted}`; the adapters are {}", names.join(", ")));
    };
    let adapter = &found[index];
    check_real(adapter, require_gpu)?;
    if openable.iter().all(|(other, _)| other != adapter) {
        openable = enumerate(Backends::GL).await;
    }
    // Cards of one model have the same description, and keep their order.
    let earlier_twins = found[..index].iter().filter(|other| *other == adapter).count();
    let chosen = openable.into_iter().filter(|(other, _)| other == adapter).nth(earlier_twins);
    chosen.map_or_else(|| refuse(format!("{adapter} is no longer there")), Ok)
}

/// The same adapter, set to refuse an allocation that the system would make room for by paging.
///
/// Only an instance takes that setting, and only on Vulkan and DX12. A discrete GPU on Vulkan goes without: wgpu would
/// hold its staging buffers to the 256 MiB of its memory that the host may see, where otherwise they spill harmlessly.
pub(super) async fn within_budget(adapter: &Adapter, raw: wgpu::Adapter) -> wgpu::Adapter {
    let info = raw.get_info();
    let is_budgeted = match info.backend {
        wgpu::Backend::Vulkan => !matches!(adapter.kind, AdapterKind::Discrete | AdapterKind::Software),
        backend => backend == wgpu::Backend::Dx12,
    };
    if !is_budgeted {
        return raw;
    }
    let mut twins = enumerate_within(info.backend.into(), Some(95)).await;
    twins.retain(|(_, twin)| twin.get_info() == info);
    // Cards that cannot be told apart stay as they were chosen.
    <[_; 1]>::try_from(twins).map_or(raw, |[(_, twin)]| twin)
}

fn check_real(adapter: &Adapter, require_gpu: bool) -> Result<()> {
    if !require_gpu || adapter.kind != AdapterKind::Software {
        return Ok(());
    }
    let message = format!("a real GPU is required, but {adapter} is a software adapter; install your GPU's driver");
    Err(Error::NoAdapter { message })
}
