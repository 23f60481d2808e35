//! The runtime: devices, arrays, recording, shaders and transfers. Only this module and `cuda` create wgpu objects.

mod adapter;
mod array;
mod assigned;
mod binding;
mod builder;
mod capabilities;
mod convert;
mod copy;
mod custom;
#[cfg_attr(not(target_os = "linux"), path = "no_dedicated.rs")]
pub(crate) mod dedicated;
mod device;
mod grid;
mod host;
mod launch;
mod lifetime;
mod marks;
mod memory;
mod parameters;
mod parts;
mod pool;
#[cfg(feature = "internals")]
pub(crate) mod profile;
mod readback;
mod receipt;
mod recorder;
mod recycle;
#[cfg(feature = "internals")]
pub(crate) mod sabotage;
mod scratch;
mod sections;
pub(crate) mod shader;
mod staging;
mod storage;
mod timing;
mod trace;
mod upload;
mod verdicts;
mod view;
mod waiting;
mod watchdog;
mod work;

use std::collections::HashMap;
use std::fmt;
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, Mutex, OnceLock};

pub use adapter::{Adapter, AdapterKind};
pub use array::Array;
pub use builder::GpuBuilder;
pub(crate) use capabilities::requirements;
pub use capabilities::{Capabilities, Feature, Limit, Tier};
pub use custom::{CustomKernel, CustomLaunch};
pub use launch::Launch;
#[cfg(feature = "internals")]
pub use launch::WATCHER;
pub use memory::MemoryUse;
pub use readback::Readback;
pub use receipt::Receipt;
pub use recorder::Recorder;
pub(crate) use sections::Sections;
pub(crate) use shader::{Kernel, Tunable};
pub use timing::Timing;
pub(crate) use trace::traced;
pub(crate) use view::resolve;
pub use view::{View, ViewMut};
pub(crate) use waiting::{block_on, check_can_block};
/// `Send` wherever device arrays are.
pub(crate) use wgpu::WasmNotSend as Sendable;
/// `Send + Sync` wherever device arrays are.
pub(crate) use wgpu::WasmNotSendSync as Shareable;
pub use work::Work;

use crate::Result;
use crate::cuda::Cuda;
pub(crate) use device::Device;
use lifetime::ClosedInTurn;
pub(crate) use memory::{ARRAY_USAGE, Allocation};
use pool::Pool;
pub(crate) use pool::lock;

pub(crate) static KERNELS: &[&Kernel] = &[
    &convert::CONVERT,
    &copy::COPY,
    &copy::FILL,
    &custom::CUSTOM,
    &grid::FOLD_GRID,
    &marks::MARK,
    &sections::SECTION_LENGTH,
];

/// An open device. Clones share it, and threads may use it at once.
///
/// Arrays and recorders keep it open. Dropping the last of them and the last clone frees everything.
///
/// ```
/// let gpu = lanework::Gpu::open()?;
/// println!("running on {}", gpu.adapter());
/// let array = gpu.zeros::<f64>(1000)?;
/// assert!(gpu.memory().device_bytes >= 8000 && array.to_vec()? == [0.0; 1000]);
/// # Ok::<(), lanework::Error>(())
/// ```
#[derive(Clone)]
pub struct Gpu(Arc<ClosedInTurn<Shared>>);

/// Nothing here holds a [`Gpu`] for longer than a call, so there is no cycle to keep the device alive.
struct Shared {
    /// Or why there is none.
    cuda: Result<Cuda, String>,
    device: Device,
    adapter: Adapter,
    tier: Tier,
    capabilities: Capabilities,
    ledger: memory::Ledger,
    dedicated: Option<dedicated::Dedicated>,
    /// The host's memory, if the adapter shares it.
    host: Option<host::HostMemory>,
    marker: OnceLock<marks::Marker>,
    programs: shader::Cache,
    parameter_layout: wgpu::BindGroupLayout,
    parameters: Pool<parameters::Page>,
    placeholders: Mutex<HashMap<(usize, u64), Allocation>>,
    scratch: Pool<Allocation>,
    lent_scratch: Pool<Allocation>,
    recycled: Pool<Allocation>,
    poison_scratch: AtomicBool,
    staging: staging::Staging,
    #[cfg(feature = "internals")]
    profile: profile::Profile,
}

impl Gpu {
    /// Opens the fastest adapter, or the one that `LANEWORK_ADAPTER` names.
    /// Without a GPU that is a software adapter, which runs the same shaders.
    pub fn open() -> Result<Self> {
        Self::builder().open()
    }

    /// Options for opening a device.
    pub fn builder() -> GpuBuilder {
        GpuBuilder::default()
    }

    fn new(
        device: Device,
        adapter: Adapter,
        tier: Tier,
        capabilities: Capabilities,
        cuda: Result<Cuda, String>,
        host: Option<host::HostMemory>,
    ) -> Result<Self> {
        Ok(Self(Arc::new(ClosedInTurn::new(Shared {
            parameter_layout: device.guarded(parameters::layout)?,
            programs: shader::Cache::new(&capabilities),
            dedicated: dedicated::Dedicated::new(&device.raw),
            cuda,
            device,
            adapter,
            tier,
            capabilities,
            ledger: Default::default(),
            host,
            marker: Default::default(),
            parameters: Default::default(),
            placeholders: Default::default(),
            scratch: Default::default(),
            lent_scratch: Default::default(),
            recycled: Default::default(),
            poison_scratch: Default::default(),
            staging: Default::default(),
            #[cfg(feature = "internals")]
            profile: Default::default(),
        }))))
    }

    /// The adapter that the device was opened on.
    pub fn adapter(&self) -> &Adapter {
        &self.0.adapter
    }

    /// The tier in force.
    pub fn tier(&self) -> Tier {
        self.0.tier
    }

    /// The features and limits in force, after the tier and any lowered limits.
    pub fn capabilities(&self) -> &Capabilities {
        &self.0.capabilities
    }

    /// Completes the read-backs whose work has finished, without waiting.
    pub fn poll(&self) -> Result<()> {
        self.device().poll()
    }

    /// Blocks until all submitted work has run. It is an error if any was aborted.
    pub fn wait(&self) -> Result<()> {
        self.record().wait()
    }

    pub(crate) fn cuda(&self) -> Result<&Cuda, &str> {
        self.0.cuda.as_ref().map_err(String::as_str)
    }

    pub(crate) fn device(&self) -> &Device {
        &self.0.device
    }

    fn is_metal(&self) -> bool {
        #[cfg(feature = "internals")]
        if self.device().sabotage.is_metal.load(std::sync::atomic::Ordering::Relaxed) {
            return true;
        }
        self.adapter().backend == "metal"
    }

    /// Fills each scratch array with rubbish before use, so that a read before a write shows.
    #[cfg(feature = "internals")]
    pub(crate) fn poison_scratch(&self) {
        self.0.poison_scratch.store(true, std::sync::atomic::Ordering::Relaxed);
    }
}

impl fmt::Debug for Gpu {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Gpu({}, {} tier)", self.adapter(), self.tier())
    }
}
