//! Direct solvers for banded systems.

use crate::gpu::Kernel;

pub(crate) static KERNELS: &[&Kernel] = &[];
