//! Which jobs go to CUDA. Every such rule is here: a family describes its job, and runs WGSL if it is declined.
//!
//! The GPU takes time to switch from Vulkan's work to CUDA's and back, so only jobs that save more than that go.

use std::sync::atomic::Ordering::Relaxed;

use super::step::Operand;
use super::{Cuda, Kernel, product, sort};
use crate::gpu::Tunable;
use crate::{Gpu, Recorder, Result, View};

/// The base-2 logarithms of the fewest bytes of keys in all of a sort's passes, and of the least rows x inner x columns.
static SORT_SIZE: Tunable = Tunable::new("CUDA_SORT_SIZE", 30, 30);
static PRODUCT_SIZE: Tunable = Tunable::new("CUDA_PRODUCT_SIZE", 40, 40);

/// A thinner product is bound by packing its operands or by updating C.
const SHORTEST_SIDE: usize = 1024;

/// Below this share of ones in A, adding up rows of B beats the tensor cores with their hand-over.
const LEAST_DENSITY: f32 = 0.01;

/// A product of bit matrices, as far as the choice depends on it.
#[derive(Clone, Copy)]
pub(crate) struct ProductShape {
    pub(crate) items: usize,
    pub(crate) rows: usize,
    pub(crate) inner: usize,
    pub(crate) columns: usize,
    /// The share of ones in A, if the host knows it.
    pub(crate) density: Option<f32>,
}

impl ProductShape {
    fn repays(&self, least_size: usize) -> bool {
        let sides = [self.rows, self.inner, self.columns];
        sides.iter().all(|&side| side >= SHORTEST_SIDE)
            && sides.iter().map(|&side| side as u128).product::<u128>() >> least_size > 0
            && self.density.is_none_or(|density| density >= LEAST_DENSITY)
    }
}

/// The module of a card's one-bit tensor cores. Those after Hopper have none, and emulate the instruction.
fn product_module(compute_capability: (u32, u32), is_generic: bool) -> Option<&'static str> {
    match compute_capability {
        (9, 0) if !is_generic => Some("product_wgmma"),
        (8 | 9, _) => Some("product_mma"),
        _ => None,
    }
}

/// The kernels for a product that reads `inputs` and adds to `c`, if it goes to CUDA. Each of its passes will read
/// one segment of an input, so the first stands for them all.
pub(crate) fn product(
    rec: &Recorder<'_>,
    shape: ProductShape,
    inputs: [View<'_, u32>; 2],
    c: View<'_, u32>,
) -> Option<product::Kernels> {
    let [a, b] = inputs.map(|words| Operand::read(words.within(0..1)));
    let operands = [a, b, Operand::written(c)];
    let cuda = willing(rec, shape.repays(rec.gpu().tuned(&PRODUCT_SIZE)), &operands).filter(|_| shape.items == 1)?;
    let module = product_module(cuda.driver.compute_capability(), cuda.is_generic.load(Relaxed))?;
    let (pack_a, pack_b) = (load(cuda, "pack", "pack_a")?, load(cuda, "pack", "pack_b")?);
    Some(product::Kernels { pack_a, pack_b, multiply: load(cuda, module, module)? })
}

/// Records a sort if it goes to CUDA, and says whether it did.
pub(crate) fn sort(rec: &mut Recorder<'_>, job: Option<sort::Job<'_>>) -> Result<bool> {
    // With a length on the device, the host cannot tell whether the job is large.
    let (Some(job), gpu) = (job.filter(|job| !job.order.has_length), rec.gpu().clone()) else { return Ok(false) };
    let repays = job.sorted_bytes() >> gpu.tuned(&SORT_SIZE) > 0;
    let kernels = willing(rec, repays, &job.operands).and_then(|cuda| {
        let [count, scatter] = job.kernel_names().map(|name| load(cuda, job.module(), name));
        count.zip(scatter)
    });
    match (kernels, gpu.cuda()) {
        (Some(kernels), Ok(cuda)) => job.record(cuda, rec, kernels).map(|()| true),
        _ => Ok(false),
    }
}

/// The device's CUDA side, if it would take a job on these arrays.
fn willing<'r>(rec: &'r Recorder<'_>, repays: bool, operands: &[Operand<'_>]) -> Option<&'r Cuda> {
    let cuda = rec.gpu().cuda().ok()?;
    // Only the caller can submit their encoder, so nothing can run in the middle of it.
    if rec.is_borrowed() || !(repays || cuda.is_eager.load(Relaxed)) || !are_sound(rec.gpu(), operands) {
        return None;
    }
    let shares_memory = cuda.driver.status().ok()?.shares_memory;
    let can_reach = |operand: &Operand<'_>| {
        let buffer = operand.words.region().buffer;
        let may_copy = if shares_memory { buffer.size() < super::SMALLEST_SHARED } else { cuda.is_named };
        cuda.driver.address(buffer).is_some() || may_copy && buffer.usage().contains(crate::gpu::ARRAY_USAGE)
    };
    operands.iter().all(can_reach).then_some(cuda)
}

/// Whether each array is in one segment on this device, and no array that is written shares a buffer with another.
/// If not, the job stays in WGSL, whose launch names any mistake.
fn are_sound(gpu: &Gpu, operands: &[Operand<'_>]) -> bool {
    operands.iter().enumerate().all(|(index, one)| {
        let is_apart = |other: &Operand<'_>| {
            !(one.is_written || other.is_written) || one.words.region().buffer != other.words.region().buffer
        };
        one.words.segment_count() == 1 && one.words.check_on(gpu, "").is_ok() && operands[..index].iter().all(is_apart)
    })
}

fn load(cuda: &Cuda, module: &'static str, name: &'static str) -> Option<Kernel> {
    cuda.driver.kernel(module, name).inspect_err(|error| log::warn!("{name} is left to WGSL: {error}")).ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_large_thick_products_that_may_be_dense_repay_the_handover() {
        let repays =
            |rows, inner, columns, density| ProductShape { items: 1, rows, inner, columns, density }.repays(39);
        assert!(repays(8192, 8192, 8192, None) && repays(8192, 8192, 8192, Some(0.5)));
        assert!(repays(1 << 30, 1 << 30, 1 << 30, None));
        assert!(!repays(8192, 8191, 8192, None));
        assert!(!repays(1 << 17, 128, 1 << 17, None));
        assert!(!repays(16_384, 16_384, 16_384, Some(1.0 / 128.0)));
    }

    #[test]
    fn each_card_gets_the_tensor_cores_that_it_has() {
        let modules = [(7, 5), (8, 0), (8, 9), (9, 0), (10, 0), (12, 0)].map(|card| product_module(card, false));
        assert_eq!(modules, [None, Some("product_mma"), Some("product_mma"), Some("product_wgmma"), None, None]);
    }
}
