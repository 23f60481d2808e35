//! The kernel machinery, for this repository's tests and tuner. It is not part of the API.

pub use naga;

pub use crate::gpu::Launch;
pub use crate::gpu::shader::{FILES, Interface, Kernel, Program, Target, Tunable, Variant};
use crate::{Array, Element, Gpu, Recorder, Result};

/// Every kernel in the registry.
pub fn kernels() -> impl Iterator<Item = &'static Kernel> {
    crate::registry::FAMILIES.iter().flat_map(|(_, kernels)| kernels.iter().copied())
}

/// Begins a launch of `variant`.
pub fn launch<'a, 'e>(rec: &'a mut Recorder<'e>, variant: Variant) -> Launch<'a, 'e> {
    rec.launch(variant)
}

/// Calls `watcher` with the program of every later launch in this process. The first watcher stays.
pub fn watch_launches(watcher: fn(&Program)) {
    crate::gpu::WATCHER.get_or_init(|| watcher);
}

/// A temporary array from the pool.
pub fn scratch<T: Element>(rec: &mut Recorder<'_>, len: usize) -> Result<Array<T>> {
    rec.scratch(len)
}

/// Fills each scratch array with rubbish before use, so that a read before a write shows.
pub fn poison_scratch(gpu: &Gpu) {
    gpu.poison_scratch();
}

/// Replaces tunables by name.
pub fn retune(gpu: &Gpu, overrides: &[(&str, u32)]) {
    gpu.retune(overrides.iter().map(|&(name, value)| (name.to_owned(), value)).collect());
}

/// The number of variants that the device has assembled.
pub fn program_count(gpu: &Gpu) -> usize {
    gpu.program_count()
}
