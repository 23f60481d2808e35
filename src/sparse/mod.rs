//! Sparse matrices on the device.

mod csr;
mod csr_product;
pub mod ordering;
mod stencil;

pub use csr::Csr;
pub use stencil::Stencil;

use crate::gpu::Kernel;

pub(crate) static KERNELS: &[&Kernel] =
    &[&csr_product::ROWS, &csr_product::PARTITION, &csr_product::TILES, &csr_product::CARRIES, &csr::INVERSE_DIAGONAL];
