//! Compiling the kernels that a job is likely to launch, on the other cores, while the job gets under way.
//!
//! A driver takes seconds over a large kernel that it has not seen before, and a job has dozens. A kernel that the job's
//! list lacks is compiled when it is first launched.

use std::sync::{Arc, Mutex};
use std::thread::JoinHandle;

use crate::gpu::shader::Variant;
use crate::gpu::{Tunable, lock};
use crate::primitives::{Scan, Sort, Wgsl};
use crate::{AdapterKind, Element, Gpu, WgslType};

/// 1 makes a software adapter compile ahead too, although its kernels need the other cores themselves.
static ON_ANY_ADAPTER: Tunable = Tunable::new("AHEAD_ON_ANY_ADAPTER", 0, 0);

/// The kernels that a kind of job is likely to launch.
pub(crate) struct KernelList {
    /// A variant on each line, named as in a launch's errors, with `T` for the job's element type. The slowest come first.
    pub(crate) names: &'static str,
    /// The operator, if the job sorts and then scans with one of its own. No name picks those variants out.
    pub(crate) sorts_and_scans_with: Option<Wgsl>,
}

impl KernelList {
    fn variants(&self, element: WgslType) -> Vec<Variant> {
        let mut variants = Vec::new();
        if let Some(operator) = self.sorts_and_scans_with {
            variants.push(Sort::small_scatter());
            variants.extend(Scan::<u32>::exclusive(operator).variants_in_place());
        }
        variants.extend(self.names.lines().flat_map(|line| variants_named(line, element)));
        variants
    }

    #[cfg(test)]
    pub(crate) fn unknown_name(&self) -> Option<&str> {
        self.names.lines().find(|line| variants_named(line, f64::WGSL).is_empty())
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
    pub(crate) fn start<T: Element>(gpu: &Gpu, list: &KernelList) -> Self {
        let mut compiling = Self::default();
        let is_wanted = gpu.adapter().kind != AdapterKind::Software || gpu.tuned(&ON_ANY_ADAPTER) == 1;
        // A GL context serves one thread at a time.
        if is_wanted && gpu.adapter().backend != "gl" && gpu.is_first_of(list.names, T::WGSL) {
            let variants = Vec::from_iter(list.variants(T::WGSL).into_iter().rev());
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
