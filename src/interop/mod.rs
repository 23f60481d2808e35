//! Sharing a device with the caller's own GPU code, and matrices with other crates.
//!
//! Each of these features adds `TryFrom` conversions between its crate's matrices and [`Triplets`](crate::io::Triplets).
//! Repeated entries are added up on the way out, except into a `TriMatI`.
//!
//! | Feature | Version | Types |
//! |---|---|---|
//! | `faer` | 0.24 | `SparseColMat` and `SparseRowMat`; from their views too |
//! | `sprs` | 0.11 | `CsMatI` and `TriMatI`; from views of `CsMatI` too |
//! | `ndarray` | 0.17 | `Array2`; from any two-dimensional array, whose zeros are left out |
//!
//! Their vectors are slices, which [`Gpu::upload`](crate::Gpu::upload) takes and
//! [`View::read_into`](crate::View::read_into) fills.

#[cfg(any(feature = "faer", feature = "sprs"))]
mod compressed;
#[cfg(feature = "faer")]
mod faer;
#[cfg(feature = "ndarray")]
mod ndarray;
#[cfg(feature = "sprs")]
mod sprs;

/// Lending arrays to the caller's own CUDA code, at the [CUDA tier](crate::Tier::Cuda). It needs the `cuda` feature.
///
/// A loan is a plain device pointer in the card's primary context, which is the one that CUDA's runtime and cudarc use.
/// `examples/own_cuda_kernel.rs` is a whole program.
///
/// ```
/// use lanework::interop::cuda;
///
/// # fn launch_my_kernel(_: u64, _: usize) {}
/// let gpu = lanework::Gpu::open()?;
/// if gpu.tier() == lanework::Tier::Cuda {
///     let mut samples = cuda::zeros::<f32>(&gpu, 1000)?;
///     let loan = cuda::lend_mut(&mut samples)?;
///     launch_my_kernel(loan.address(), loan.len());
///     loan.finish()?;
/// }
/// # Ok::<(), lanework::Error>(())
/// ```
#[cfg(feature = "cuda")]
pub mod cuda {
    pub use crate::cuda::loan::{Loan, copy_from, device_ordinal, lend, lend_mut, zeros};
}

/// Interop with wgpu 31. These are the only signatures that name wgpu's types.
///
/// ```
/// use lanework::interop::wgpu31::{self, wgpu};
///
/// # let (device, queue) = wgpu31::device(&lanework::Gpu::open()?);
/// let gpu = wgpu31::borrow(&lanework::Gpu::builder(), &device, &queue)?;
/// let buffer = device.create_buffer(&wgpu::BufferDescriptor {
///     label: None,
///     size: 64,
///     usage: wgpu::BufferUsages::STORAGE | wgpu::BufferUsages::COPY_SRC,
///     mapped_at_creation: false,
/// });
/// let mut middle = wgpu31::wrap::<u32>(&gpu, &buffer, 2..5)?;
///
/// let mut encoder = device.create_command_encoder(&Default::default());
/// wgpu31::record_into(&gpu, &mut encoder).fill(&mut middle, 7)?;
/// queue.submit([encoder.finish()]);
/// assert_eq!(middle.to_vec()?, [7, 7, 7]);
/// # Ok::<(), lanework::Error>(())
/// ```
pub mod wgpu31 {
    use std::ops::{Range, RangeBounds};

    pub use wgpu;

    use crate::{Array, Element, Gpu, GpuBuilder, Recorder, Result, Tier, View};

    /// The features and limits worth asking `adapter` for. lanework also runs with WebGPU's defaults.
    pub fn requirements(adapter: &wgpu::Adapter) -> (wgpu::Features, wgpu::Limits) {
        crate::gpu::requirements(Tier::Native, adapter.features(), adapter.limits())
    }

    /// Runs lanework on the caller's device, with the features and limits that it has and its handlers
    /// left alone. The tier and limits of `options` apply, and its choice of adapter does not.
    pub fn borrow(options: &GpuBuilder, device: &wgpu::Device, queue: &wgpu::Queue) -> Result<Gpu> {
        options.borrow(device.clone(), queue.clone())
    }

    /// The device and queue behind `gpu`.
    pub fn device(gpu: &Gpu) -> (wgpu::Device, wgpu::Queue) {
        (gpu.device().raw.clone(), gpu.device().queue.clone())
    }

    /// An array over a range of the caller's buffer, counted in elements from its start.
    ///
    /// The buffer needs `STORAGE` usage, `COPY_SRC` to be read back and `COPY_DST` to be written from the host.
    pub fn wrap<T: Element>(gpu: &Gpu, buffer: &wgpu::Buffer, elements: impl RangeBounds<usize>) -> Result<Array<T>> {
        gpu.wrap(buffer, elements)
    }

    /// The buffers that hold a view, in order, each with its range of bytes.
    pub fn segments<'v, T: Element>(view: impl Into<View<'v, T>>) -> Vec<(wgpu::Buffer, Range<u64>)> {
        let regions = view.into().span().regions();
        regions
            .map(|region| {
                if let Some(claim) = region.claim {
                    claim.escape();
                }
                (region.buffer.clone(), region.bytes)
            })
            .collect()
    }

    /// Records into the caller's encoder, which must be of `gpu`'s device.
    ///
    /// Drop the recorder to get the encoder back. It may be submitted at any time, or never.
    pub fn record_into<'e>(gpu: &Gpu, encoder: &'e mut wgpu::CommandEncoder) -> Recorder<'e> {
        gpu.record_into(encoder)
    }

    /// The encoder behind a recorder, for the caller's own passes, such as those of a matrix-free operator.
    pub fn encoder<'r>(recorder: &'r mut Recorder<'_>) -> &'r mut wgpu::CommandEncoder {
        recorder.lend_encoder()
    }
}

/// Interop with version 0.8 of the `mpi` crate. These are the only signatures that name its types.
///
/// ```no_run
/// use lanework::interop::mpi08::{self, mpi};
///
/// let (universe, _) = mpi::initialize_with_threading(mpi::Threading::Funneled).unwrap();
/// let cluster = mpi08::cluster(&universe.world())?;
/// let gpu = cluster.together(|| cluster.open(&lanework::Gpu::builder()))?;
/// # Ok::<(), lanework::Error>(())
/// ```
#[cfg(feature = "mpi")]
pub mod mpi08 {
    pub use mpi;

    use crate::Result;
    use crate::cluster::Cluster;

    /// The ranks of the caller's communicator, all of which must make this call.
    ///
    /// The cluster talks on a duplicate, so its messages never meet the caller's. It calls MPI only from this thread.
    pub fn cluster(communicator: &impl mpi::traits::Communicator) -> Result<Cluster> {
        crate::cluster::mpi::cluster(communicator)
    }
}
