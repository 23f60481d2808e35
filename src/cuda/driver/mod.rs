//! NVIDIA's driver, loaded at run time: finding the card, and running commands on it.

mod context;
mod modules;
#[cfg_attr(not(target_os = "linux"), path = "no_sharing.rs")]
mod sharing;

use std::ffi::CStr;
use std::sync::{Arc, OnceLock};

pub(super) use context::Memory;
use context::{Context, check, output};
use cudarc::driver::sys::{self, CUdevice_attribute as Attribute};
use modules::Modules;
pub(crate) use sharing::request_device;
use sharing::{Exports, Semaphore};

use super::{Command, CudaStatus, Kernel, unavailable};
use crate::gpu::Device;
use crate::{Error, Feature, Result};

const NVIDIA: u32 = 0x10de;

/// The kernels are in PTX 8.0, for these cards and later.
const OLDEST_DRIVER: i32 = 12_000;
const OLDEST_CARD: (u32, u32) = (8, 0);

pub(super) struct Driver {
    device: wgpu::Device,
    ordinal: i32,
    card: sys::CUdevice,
    compute_capability: (u32, u32),
    multiprocessors: u32,
    exports: Option<Exports>,
    wants_semaphore: bool,
    session: OnceLock<Result<Session, String>>,
}

/// What there is once CUDA has started.
struct Session {
    context: Arc<Context>,
    modules: Modules,
    shares_memory: bool,
    semaphore: Option<Semaphore>,
}

impl Driver {
    pub(super) fn find(device: &Device, removed: &[Feature]) -> Result<Self> {
        let info = device.raw.adapter_info();
        if info.vendor != NVIDIA {
            return Err(unavailable(format_args!("{} is not an NVIDIA card", info.name)));
        }
        // SAFETY: it loads NVIDIA's own library. Every other call of cudarc's would panic without that.
        if !unsafe { sys::is_culib_present() } {
            return Err(unavailable("the driver's CUDA library (libcuda.so.1 or nvcuda.dll) was not found"));
        }
        let (ordinal, card) = find_card(&device.raw, &info).map_err(unavailable)?;
        // SAFETY: the driver gave this card.
        let attribute =
            |name| unsafe { output(|value| sys::cuDeviceGetAttribute(value, name, card)) }.map(|it| it as u32);
        let compute_capability @ (major, minor) = (
            attribute(Attribute::CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR)?,
            attribute(Attribute::CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR)?,
        );
        if compute_capability < OLDEST_CARD {
            return Err(unavailable(format_args!("{} has compute capability {major}.{minor}, below 8.0", info.name)));
        }
        Ok(Self {
            device: device.raw.clone(),
            ordinal,
            card,
            compute_capability,
            multiprocessors: attribute(Attribute::CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT)?,
            exports: Exports::new(&device.raw).filter(|_| !removed.contains(&Feature::CudaMemory)),
            wants_semaphore: !removed.contains(&Feature::CudaSemaphores),
            session: OnceLock::new(),
        })
    }

    fn session(&self) -> Result<&Session> {
        let start = || {
            let context = Arc::new(Context::new(self.card)?);
            let shares_memory = self.exports.as_ref().is_some_and(|exports| exports.try_out(&context));
            if !shares_memory {
                log::warn!("memory cannot be shared with CUDA, so arrays reach it as copies through the host");
            }
            let semaphore = (shares_memory && self.wants_semaphore).then(|| Semaphore::new(&self.device, &context));
            Ok(Session { modules: Modules::new(&context), context, shares_memory, semaphore: semaphore.flatten() })
        };
        let explain = |error: Error| {
            log::warn!("CUDA did not start: {error}");
            error.to_string()
        };
        self.session.get_or_init(|| start().map_err(explain)).as_ref().map_err(unavailable)
    }

    pub(super) fn ordinal(&self) -> usize {
        self.ordinal as usize
    }

    pub(super) fn compute_capability(&self) -> (u32, u32) {
        self.compute_capability
    }

    pub(super) fn multiprocessors(&self) -> u32 {
        self.multiprocessors
    }

    pub(super) fn status(&self) -> Result<CudaStatus> {
        let (session, compute_capability) = (self.session()?, self.compute_capability);
        let (shares_memory, shares_semaphores) = (session.shares_memory, session.semaphore.is_some());
        Ok(CudaStatus { compute_capability, shares_memory, shares_semaphores, handovers: 0 })
    }

    /// A buffer of rubbish that CUDA can import.
    pub(super) fn export(&self, wanted: &wgpu::BufferDescriptor<'_>) -> Option<wgpu::Buffer> {
        self.exports.as_ref()?.buffer(wanted)
    }

    /// Where CUDA sees a buffer from [`Driver::export`].
    pub(super) fn address(&self, buffer: &wgpu::Buffer) -> Option<u64> {
        let session = self.session().ok().filter(|session| session.shares_memory)?;
        self.exports.as_ref()?.address(buffer, &session.context)
    }

    pub(super) fn kernel(&self, module: &'static str, name: &'static str) -> Result<Kernel> {
        self.session()?.modules.kernel(module, name)
    }

    /// Runs commands after the work submitted so far, and before any that follows. The caller has the queue to itself.
    pub(super) fn run(&self, device: &Device, commands: &[Command]) -> Result<()> {
        let Session { context, semaphore, .. } = self.session()?;
        if let Some(semaphore) = semaphore {
            return semaphore.order(device, || context.enqueue(commands));
        }
        device.wait(None)?;
        context.enqueue(commands).and(context.wait_for_stream())
    }

    /// Runs commands on `bytes` of memory, whose start is a copy of `data` and is copied back to it.
    pub(super) fn run_on_copy(
        &self,
        data: &mut [u8],
        bytes: u64,
        commands: impl FnOnce(u64) -> Vec<Command>,
    ) -> Result<()> {
        let memory = self.upload(data, bytes)?;
        self.session()?.context.enqueue(&commands(memory.address()))?;
        memory.read(data)
    }

    /// New memory of `bytes` that starts with `data`.
    pub(super) fn upload(&self, data: &[u8], bytes: u64) -> Result<Memory> {
        Memory::new(&self.session()?.context, data, bytes)
    }

    /// Queues a copy in the legacy default stream.
    ///
    /// # Safety
    /// Both addresses have that many bytes, which stay until the context has been waited for.
    pub(super) unsafe fn copy(&self, source: u64, destination: u64, bytes: usize) -> Result<()> {
        // SAFETY: the caller's promise.
        self.session()?.context.enter(|| check(unsafe { sys::cuMemcpyDtoD_v2(destination, source, bytes) }))
    }

    pub(super) fn wait_for_context(&self) -> Result<()> {
        // SAFETY: it has no arguments.
        self.session()?.context.enter(|| check(unsafe { sys::cuCtxSynchronize() }))
    }
}

/// CUDA's number and handle for the card behind `device`: the one with its UUID or, where that is unknown, its address.
fn find_card(device: &wgpu::Device, info: &wgpu::AdapterInfo) -> Result<(i32, sys::CUdevice)> {
    let refuse = |message| Err(Error::Unsupported { message });
    // SAFETY: each call gets room for its result, and a card that the driver gave.
    unsafe {
        let version = output(|version| sys::cuDriverGetVersion(version))?;
        if version < OLDEST_DRIVER {
            return refuse(format!("the driver has CUDA {}.{}, below 12.0", version / 1000, version % 1000 / 10));
        }
        check(sys::cuInit(0))?;
        for ordinal in 0..output(|count| sys::cuDeviceGetCount(count))? {
            let card = output(|card| sys::cuDeviceGet(card, ordinal))?;
            let is_ours = if let Some(uuid) = sharing::uuid(device) {
                output(|id| sys::cuDeviceGetUuid_v2(id, card))?.bytes.map(|byte| byte as u8) == uuid
            } else {
                let mut address = [0; 32];
                check(sys::cuDeviceGetPCIBusId(address.as_mut_ptr(), 31, card))?;
                CStr::from_ptr(address.as_ptr()).to_bytes().eq_ignore_ascii_case(info.device_pci_bus_id.as_bytes())
            };
            if is_ours {
                return Ok((ordinal, card));
            }
        }
    }
    refuse(format!("{} is not among CUDA's devices; check CUDA_VISIBLE_DEVICES", info.name))
}
