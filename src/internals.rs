//! The kernel machinery, for this repository's tests and tuner. It is not part of the API.

pub use naga;

pub use crate::gpu::profile::{Load, Timed};
pub use crate::gpu::sabotage::{Fuse, Sabotage};
pub use crate::gpu::shader::{FILES, Interface, Kernel, Program, Target, Tunable, Variant};
pub use crate::gpu::{Launch, Work};
use crate::{Array, Element, Gpu, Recorder, Result};

/// Every kernel in the registry.
pub fn kernels() -> impl Iterator<Item = &'static Kernel> {
    crate::registry::FAMILIES.iter().flat_map(|(_, kernels)| kernels.iter().copied())
}

/// Begins a launch of `variant`.
pub fn launch<'a, 'e>(rec: &'a mut Recorder<'e>, variant: Variant) -> Launch<'a, 'e> {
    rec.launch(variant)
}

/// The same with text for the kernel's `#generated`.
pub fn launch_with<'a, 'e>(rec: &'a mut Recorder<'e>, variant: Variant, generated: &'a str) -> Launch<'a, 'e> {
    rec.launch_with(variant, crate::gpu::shader::Text::Generated(generated))
}

/// Calls `watcher` with the program of every later launch in this process. The first watcher stays.
pub fn watch_launches(watcher: fn(&Program)) {
    crate::gpu::WATCHER.get_or_init(|| watcher);
}

/// A temporary array from the pool.
pub fn scratch<T: Element>(rec: &mut Recorder<'_>, len: usize) -> Result<Array<T>> {
    rec.scratch(len)
}

/// An array whose buffer is reused once it is dropped.
pub fn unwritten<T: Element>(rec: &mut Recorder<'_>, len: usize) -> Result<Array<T>> {
    rec.unwritten(len)
}

/// Fills each scratch array with rubbish before use, so that a read before a write shows.
pub fn poison_scratch(gpu: &Gpu) {
    gpu.poison_scratch();
}

/// At the CUDA tier, sends every job that has a kernel there. With `generic`, Hopper runs the kernels of other cards.
pub fn cuda_takes_everything(gpu: &Gpu, generic: bool) {
    if let Ok(cuda) = gpu.cuda() {
        cuda.take_everything(generic);
    }
}

/// The faults that can be planted in the device.
pub fn sabotage(gpu: &Gpu) -> &Sabotage {
    &gpu.device().sabotage
}

/// Whether a solver makes its dot product along with this operator's product.
pub fn fuses_dot<T: crate::Scalar>(operator: &dyn crate::Operator<T>) -> bool {
    matches!(operator.fusion(), crate::operator::Fusion::Dot(_))
}

/// Replaces tunables by name.
pub fn retune(gpu: &Gpu, overrides: &[(&str, u32)]) {
    gpu.retarget(|target| target.overrides = overrides.iter().map(|&(name, value)| (name.to_owned(), value)).collect());
}

/// Replaces shader files by these texts, each under its path in `shaders/` without the extension.
pub fn redraft(gpu: &Gpu, drafts: &[(&'static str, &'static str)]) {
    gpu.retarget(|target| target.drafts = drafts.to_vec());
}

/// Times the first `most` dispatches that `work` records and submits.
pub fn profile(gpu: &Gpu, most: usize, work: impl FnOnce() -> Result<()>) -> Result<Vec<Timed>> {
    gpu.profile(most, work)
}

/// Gives the submissions that are made while `work` runs.
pub fn loads(gpu: &Gpu, work: impl FnOnce()) -> Vec<Load> {
    gpu.loads(work)
}

/// The number of variants that the device has assembled.
pub fn program_count(gpu: &Gpu) -> usize {
    gpu.program_count()
}

/// Applies a partitioned factorisation of `matrix` to `b`. A partition is its rows, its lower and upper
/// bandwidth, and the width of its coupling to the next. Row and column i of a diagonal block go to `places[i]`.
pub fn apply_partitioned(
    gpu: &Gpu,
    matrix: &crate::io::Triplets<f64>,
    partitions: &[[usize; 4]],
    places: Option<Vec<u32>>,
    exact: bool,
    b: &[f64],
) -> Result<Vec<f64>> {
    use crate::banded::{Coupling, Entries, Orientation, Partition, Partitioned, Plan, Solve, Tips};

    let partition = |&[rows, lower, upper, coupling]: &[usize; 4]| Partition { rows, lower, upper, coupling };
    let coupling = if exact { Coupling::Exact } else { Coupling::Truncated(Tips::LuUl) };
    let plan = Plan::new::<f64>(gpu, &partitions.iter().map(partition).collect::<Vec<_>>(), places, coupling)?;
    let (positions, values): (Vec<_>, Vec<_>) =
        matrix.iter().map(|(row, column, value)| (plan.position(row, column).unwrap_or(u32::MAX), value)).unzip();
    let (positions, values, b, mut x) =
        (gpu.upload(&positions)?, gpu.upload(&values)?, gpu.upload(b)?, gpu.zeros(b.len())?);
    let (mut factors, mut rec) = (Partitioned::new(gpu, plan)?, gpu.record());
    factors.factor(&mut rec, &Entries::Sparse { positions: positions.view(), values: values.view() })?;
    factors.solve(&mut rec, b.view(), x.view_mut(), Orientation::Plain)?;
    rec.submit()?;
    x.to_vec()
}
