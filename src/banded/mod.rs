//! Direct solvers for banded systems.

pub mod tridiagonal;

use crate::gpu::Kernel;

pub(crate) static KERNELS: &[&Kernel] = &[&tridiagonal::ROWS, &tridiagonal::LINKS, &tridiagonal::DETERMINANT];
