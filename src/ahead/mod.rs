//! Compiling the kernels that a job is likely to launch, on the other cores, while the job gets under way.
//!
//! A driver takes seconds over a large kernel that it has not seen before, and a job has dozens. Each list beside this
//! file names variants as a launch's errors do, with `T` for the job's element type. The slowest come first. A kernel
//! that no list has is compiled when it is first launched.

use std::sync::{Arc, Mutex};
use std::thread::JoinHandle;

use crate::compress::bzip2::COMPOSE_STATES;
use crate::gpu::shader::Variant;
use crate::gpu::{Tunable, lock};
use crate::primitives::run_length::SATURATING_SUM;
use crate::primitives::{Scan, Sort};
use crate::{AdapterKind, Element, Gpu, WgslType};

/// 1 makes a software adapter compile ahead too, although its kernels need the other cores themselves.
static ON_ANY_ADAPTER: Tunable = Tunable::new("AHEAD_ON_ANY_ADAPTER", 0, 0);

#[derive(Clone, Copy)]
pub(crate) enum Job {
    Compress,
    Decompress,
    Solve,
    Multigrid,
}

impl Job {
    fn list(self) -> &'static str {
        match self {
            Self::Compress => include_str!("compress.txt"),
            Self::Decompress => include_str!("decompress.txt"),
            Self::Solve => include_str!("solve.txt"),
            Self::Multigrid => include_str!("multigrid.txt"),
        }
    }

    /// The kernels that no name picks out, and then those of the list.
    fn variants(self, element: WgslType) -> Vec<Variant> {
        let sort_and_scan =
            |operator| [&[Sort::small_scatter()][..], &Scan::<u32>::exclusive(operator).variants_in_place()].concat();
        let mut variants = match self {
            Self::Decompress => sort_and_scan(COMPOSE_STATES),
            Self::Multigrid => sort_and_scan(SATURATING_SUM),
            Self::Compress | Self::Solve => Vec::new(),
        };
        variants.extend(self.list().lines().flat_map(|line| variants_named(line, element)));
        variants
    }
}

/// The variants that a line of a list stands for. Kernels that differ only in their tuning share a name.
fn variants_named(line: &str, element: WgslType) -> Vec<Variant> {
    let path = line.split('<').next().unwrap_or(line);
    let name = line.replace("<T", &format!("<{}", element.name));
    let kernels = crate::registry::FAMILIES.iter().flat_map(|(_, kernels)| *kernels);
    let variants = kernels.filter(|kernel| kernel.path() == path).flat_map(|kernel| kernel.combinations());
    variants.flat_map(|variant| [variant, variant.unaligned()]).filter(|variant| variant.to_string() == name).collect()
}

/// The threads that compile. Dropping it waits for the kernels in hand and leaves the rest, since a driver may crash
/// if the process ends while it compiles.
#[derive(Default)]
#[must_use]
pub(crate) struct Compiling {
    /// The next comes last.
    waiting: Arc<Mutex<Vec<Variant>>>,
    threads: Vec<JoinHandle<()>>,
}

impl Compiling {
    /// Starts on a job's kernels, unless that has been done on this device.
    pub(crate) fn start<T: Element>(gpu: &Gpu, job: Job) -> Self {
        let mut compiling = Self::default();
        let is_wanted = gpu.adapter().kind != AdapterKind::Software || gpu.tuned(&ON_ANY_ADAPTER) == 1;
        // A GL context serves one thread at a time.
        if is_wanted && gpu.adapter().backend != "gl" && gpu.is_first_of(job.list(), T::WGSL) {
            let variants = Vec::from_iter(job.variants(T::WGSL).into_iter().rev());
            let threads = variants.len().min(std::thread::available_parallelism().map_or(0, |cores| cores.get() - 1));
            *lock(&compiling.waiting) = variants;
            compiling.threads = (0..threads).filter_map(|_| compiling.spawn(gpu)).collect();
        }
        compiling
    }

    #[cfg(not(target_arch = "wasm32"))]
    fn spawn(&self, gpu: &Gpu) -> Option<JoinHandle<()>> {
        let (gpu, waiting) = (gpu.clone(), self.waiting.clone());
        let next = move || lock(&waiting).pop();
        // A launch meets any error again, and reports it.
        let work = move || std::iter::from_fn(next).for_each(|variant| _ = gpu.compile_one(&variant));
        std::thread::Builder::new().spawn(work).ok()
    }

    #[cfg(target_arch = "wasm32")]
    fn spawn(&self, _: &Gpu) -> Option<JoinHandle<()>> {
        None
    }
}

impl Drop for Compiling {
    fn drop(&mut self) {
        lock(&self.waiting).clear();
        self.threads.drain(..).for_each(|thread| _ = thread.join());
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_line_names_a_kernel() {
        for line in
            [Job::Compress, Job::Decompress, Job::Solve, Job::Multigrid].iter().flat_map(|job| job.list().lines())
        {
            assert!(!variants_named(line, f64::WGSL).is_empty(), "{line}");
        }
    }
}
