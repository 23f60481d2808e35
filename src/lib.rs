//! GPU kernels for scientific computing, written once in WGSL and run through wgpu on any vendor's GPU.

mod error;
mod gpu;
#[cfg(feature = "internals")]
#[doc(hidden)]
pub mod internals;
pub mod interop;
pub mod io;
mod registry;
mod report;
mod scalar;

pub use error::{Error, Result};
pub use gpu::{
    Adapter, AdapterKind, Array, Capabilities, Feature, Gpu, GpuBuilder, Limit, MemoryUse, Readback, Recorder, Tier,
    Timing, View, ViewMut,
};
pub use half::f16;
pub use num_complex::Complex;
pub use registry::Family;
pub use scalar::{ConvertsTo, Element, Number, Real, Scalar, WgslType};
