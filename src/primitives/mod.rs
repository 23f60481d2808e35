//! Parallel building blocks. Each is recorded without waiting, and takes any length from 0 up.

mod combine;
pub(crate) mod fold;
mod reduce;
pub mod scan;

pub use combine::{Combine, Max, Min, Product, Sum};
pub use reduce::reduce;

use crate::gpu::Kernel;

pub(crate) static KERNELS: &[&Kernel] = &[&reduce::REDUCE, &scan::SINGLE_PASS, &scan::TOTALS, &scan::TILES];
