//! GPU kernels for scientific computing, written once in WGSL and run through wgpu on any vendor's GPU.
//!
//! Open a [`Gpu`], put data in [`Array`]s, and record work on a [`Recorder`]. Data stays on the device until it is read back.
//!
//! ```
//! use lanework::primitives::{Sum, scan};
//!
//! let gpu = lanework::Gpu::open()?;
//! let (counts, mut offsets) = (gpu.upload(&[3u32, 1, 4])?, gpu.zeros(3)?);
//! let mut rec = gpu.record();
//! scan::exclusive(&mut rec, &counts, &mut offsets, Sum)?;
//! rec.submit()?;
//! assert_eq!(offsets.to_vec()?, [0, 3, 4]);
//! # Ok::<(), lanework::Error>(())
//! ```
//!
//! The families share these habits:
//!
//! - A call that takes a [`Recorder`] never waits for the GPU. If its work can fail there, it returns a [`Receipt`].
//!   Any other call that computes something blocks, because its work depends on the data.
//! - Solvers, eliminations, bzip2 and simulations take an `on_progress` callback, which cancels them by breaking. Reading
//!   files, converting matrices and building most preconditioners take none, and run to their end.
//! - `new` builds with the defaults, and `with` takes options. Inputs come before outputs.
//! - Every failure is an [`Error`], and no input panics.
//!
//! | Module | Feature | Holds |
//! |---|---|---|
//! | [`primitives`] | `primitives` | Reduce, scan, compact, sort, hash tables, random numbers and more |
//! | [`dense`] | `dense` | Vector operations; dense LU, QR and inversion |
//! | [`sparse`] | `sparse` | Sparse matrices and their orderings |
//! | [`solve`] | `solve` | Solvers and eigenvalues for any [`Operator`] |
//! | [`banded`] | `banded` | Direct solvers for banded and tridiagonal systems |
//! | [`bits`] | `bits` | Matrices over GF(2) and the Boolean semiring |
//! | [`compress`] | `compress` | bzip2 in both directions, and its stages on device arrays |
//! | [`lattice`] | `lattice` | Stochastic reaction and diffusion, on a lattice or well mixed |
//! | [`cluster`] | `cluster` | Several GPUs, over threads or MPI |
//! | [`io`] | `files`, for all but `Triplets` | Matrix Market, npz, MATLAB, text and other files |
//! | [`interop`] | | Running on the caller's own wgpu device; faer, sprs and ndarray |
//!
//! Those features are on by default. The runtime and [`CustomKernel`], which runs your own WGSL, need none.
//!
//! # In a browser
//!
//! A page cannot block, so there every blocking call fails with [`Error::Unsupported`]. Recording works as it does
//! anywhere, and a [`Readback`] is awaited. Opening a device, building a sparse matrix, the Krylov solvers and
//! simulations have forms that end in `_async`, which yield to the page while the GPU works.
//!
//! Those forms run the same code as the blocking ones. Outside a browser they block the thread that polls them, so they
//! work with any executor, but they don't let its other tasks run.

// wgpu's types are `Send` and `Sync` everywhere but in a browser.
#![cfg_attr(target_arch = "wasm32", allow(clippy::arc_with_non_send_sync))]
// Shared code serves families that may be left out, so only a build with all of them can tell what is dead.
#![cfg_attr(not(all(feature = "families", feature = "model-files")), allow(dead_code, unused_imports))]

#[cfg(any(feature = "compress", feature = "solve"))]
mod ahead;
#[cfg(feature = "banded")]
pub mod banded;
#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod bench;
#[cfg(feature = "bits")]
pub mod bits;
#[cfg(feature = "cluster")]
pub mod cluster;
#[cfg(feature = "compress")]
pub mod compress;
mod cuda;
#[cfg(feature = "dense")]
pub mod dense;
mod error;
mod gpu;
#[cfg(feature = "internals")]
#[doc(hidden)]
pub mod internals;
pub mod interop;
pub mod io;
#[cfg(feature = "lattice")]
pub mod lattice;
#[cfg(all(doctest, feature = "cli"))]
mod manual;
mod operator;
#[cfg(feature = "primitives")]
pub mod primitives;
mod progress;
mod registry;
mod report;
mod scalar;
#[cfg(feature = "solve")]
pub mod solve;
#[cfg(feature = "sparse")]
pub mod sparse;

pub use cuda::CudaStatus;
pub use error::{Error, Result};
pub use gpu::{
    Adapter, AdapterKind, Array, Capabilities, CustomKernel, CustomLaunch, Feature, Gpu, GpuBuilder, Limit, MemoryUse,
    Readback, Receipt, Recorder, Tier, Timing, View, ViewMut,
};
pub use half::f16;
pub use num_complex::Complex;
pub use operator::{Operator, Reducer};
pub use registry::Family;
pub use scalar::{ConvertsTo, Element, Number, Real, Scalar, Value, WgslType};
