//! The CUDA tier: kernels for NVIDIA's hardware, which run between the submissions of WGSL work.
//!
//! [`routing`] decides which jobs come here, `product` and `sort` turn them into commands, and `step` hands arrays
//! over and back. Only `driver` needs the `cuda` feature.
//!
//! Each array of 8 MiB or more has a Vulkan allocation of its own, which CUDA imports when it first needs it. Smaller
//! operands are copied on the GPU. The two devices are matched by UUID, or by PCI address where that is unknown.
//!
//! # Changing a kernel
//!
//! The sources are in `shaders/cuda/`, and the crate embeds their PTX from `shaders/cuda/ptx/`. `scripts/cuda_ptx.py`
//! makes that again with nvcc, and a test fails while it is stale. These tests need a card:
//!
//! ```sh
//! cargo test --features cuda --test gpu -- cuda:: --include-ignored --test-threads 1
//! LANEWORK_TIER=cuda cargo test --features cuda --test gpu -- bits:: primitives::sort
//! ```
//!
//! The second sends every job that has a kernel to CUDA, however small, and checks that it went. `LANEWORK_TEST_CUDA`
//! set to `copies`, `waits` or `generic` tries the fallbacks and the `mma` kernel. Run compute-sanitizer on one test
//! thread too.

#[cfg_attr(feature = "cuda", path = "driver/mod.rs")]
#[cfg_attr(not(feature = "cuda"), path = "no_driver.rs")]
mod driver;
#[cfg(feature = "cuda")]
pub(crate) mod loan;
pub(crate) mod product;
pub(crate) mod routing;
pub(crate) mod sort;
mod step;

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::sync::{Arc, Mutex};

use driver::Driver;
pub(crate) use driver::request_device;
pub(crate) use step::Step;

use crate::gpu::{Allocation, Device, lock};
use crate::{Error, Feature, Gpu, Result};

/// Smaller arrays come from wgpu's allocator, which is much quicker than the driver's but cannot share.
const SMALLEST_SHARED: u64 = 8 << 20;

/// How the CUDA tier runs on a device.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct CudaStatus {
    /// The card's major and minor version.
    pub compute_capability: (u32, u32),
    /// Whether CUDA works on arrays where they are. If not, they are copied through the host.
    pub shares_memory: bool,
    /// Whether the GPU orders the work of CUDA and wgpu. If not, a submission with CUDA work waits for it.
    pub shares_semaphores: bool,
    /// How many times submitted work has been handed over to CUDA.
    pub handovers: u64,
}

/// A device's CUDA side.
pub(crate) struct Cuda {
    driver: Driver,
    /// Whether the tier was asked for by name, so that it is used even where it must copy.
    is_named: bool,
    /// In tests, no job or array is too small.
    is_eager: AtomicBool,
    /// In tests, Hopper runs the kernels of other cards.
    is_generic: AtomicBool,
    handovers: AtomicU64,
    /// Steps run one after another, so they all use one workspace.
    workspace: Mutex<Option<Arc<Allocation>>>,
}

/// A loaded kernel, and the launch that it was compiled for.
#[derive(Clone, Copy)]
#[cfg_attr(not(feature = "cuda"), expect(dead_code))]
struct Kernel {
    handle: usize,
    threads: u32,
    shared_bytes: u32,
    /// The keys or rows in a tile.
    tile: u32,
}

#[cfg_attr(not(feature = "cuda"), expect(dead_code))]
enum Command {
    Clear { address: u64, bytes: u64 },
    Launch { kernel: Kernel, blocks: u32, arguments: Vec<u8> },
}

impl Kernel {
    fn launch(self, blocks: u32, arguments: &impl bytemuck::Pod) -> Command {
        Command::Launch { kernel: self, blocks, arguments: bytemuck::bytes_of(arguments).to_vec() }
    }
}

fn unavailable(reason: impl std::fmt::Display) -> Error {
    Error::Unsupported { message: format!("the cuda tier is not available: {reason}") }
}

impl Cuda {
    /// Finds the device's card. Starting CUDA on it takes a while, so that is left to the first job unless `is_named`.
    pub(crate) fn open(device: &Device, removed: &[Feature], is_named: bool) -> Result<Self> {
        let driver = Driver::find(device, removed)?;
        if is_named {
            driver.status()?;
        }
        let (is_eager, is_generic, handovers, workspace) = Default::default();
        Ok(Self { driver, is_named, is_eager, is_generic, handovers, workspace })
    }

    fn smallest_shared(&self) -> u64 {
        if self.is_eager.load(Relaxed) { 16 << 10 } else { SMALLEST_SHARED }
    }

    /// A buffer of rubbish that CUDA can use, if it is a large array and the driver allows that.
    pub(crate) fn shared_buffer(&self, wanted: &wgpu::BufferDescriptor<'_>) -> Option<wgpu::Buffer> {
        if !wanted.usage.contains(wgpu::BufferUsages::STORAGE) || wanted.size < self.smallest_shared() {
            return None;
        }
        self.driver.export(wanted)
    }

    pub(crate) fn trim(&self) {
        lock(&self.workspace).take();
    }

    /// Sends every job that has a kernel to CUDA. With `generic`, Hopper runs the kernels of other cards.
    #[cfg(feature = "internals")]
    pub(crate) fn take_everything(&self, generic: bool) {
        self.is_eager.store(true, Relaxed);
        self.is_generic.store(generic, Relaxed);
    }
}

impl Gpu {
    fn required_cuda(&self) -> Result<&Cuda> {
        self.cuda().map_err(|reason| Error::Unsupported { message: reason.to_owned() })
    }

    /// How the [CUDA tier](crate::Tier::Cuda) runs here, or an error that says why it does not.
    /// It starts CUDA if no job has yet.
    pub fn cuda_status(&self) -> Result<CudaStatus> {
        let cuda = self.required_cuda()?;
        Ok(CudaStatus { handovers: cuda.handovers.load(Relaxed), ..cuda.driver.status()? })
    }
}
