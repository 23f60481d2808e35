//! The direct solver's kernels, and the sizes that they are built with.

use super::tasks::SWEEP_LANES;
use crate::gpu::{Kernel, Tunable};
use crate::scalar::SCALARS;

/// The entries of each operand that an invocation of a product fetches at a time. They fill 16 KiB of workgroup memory.
static FETCHES: Tunable = Tunable::new("DIRECT_FETCHES", 4, 4).fitted(|count, element, target| {
    if target.is_slow_to_compile(element) { 1 } else { count.min(32 / element.bytes as u32) }
});

/// The terms of a sweep's sum whose loads are issued together. It divides 32.
static TERMS: Tunable = Tunable::new("DIRECT_TERMS", 16, 8)
    .fitted(|count, element, target| if element.real_part().bytes == 8 && !target.f64 { 1 } else { count });

static SWEEP_WORKGROUP: Tunable = Tunable::new("DIRECT_SWEEP_WORKGROUP", SWEEP_LANES as u32, SWEEP_LANES as u32);

pub(super) static SCALE_ENTRIES: Kernel = Kernel::new("solve/direct/scale_entries").types(&[SCALARS]);
pub(super) static RESCALE: Kernel = Kernel::new("solve/direct/rescale");
pub(super) static LOCATE: Kernel = Kernel::new("solve/direct/locate");
pub(super) static ASYMMETRY: Kernel = Kernel::new("solve/direct/asymmetry").types(&[SCALARS]);
pub(super) static LOAD: Kernel = Kernel::new("solve/direct/load").types(&[SCALARS]);
pub(super) static ASSEMBLE: Kernel = Kernel::new("solve/direct/assemble").types(&[SCALARS]);
pub(super) static PIVOT: Kernel = Kernel::new("solve/direct/pivot").types(&[SCALARS]);
pub(super) static PRODUCT: Kernel = Kernel::new("solve/direct/product").types(&[SCALARS]).tuning(&[&FETCHES]);
pub(super) static MEASURE: Kernel = Kernel::new("solve/direct/measure").types(&[SCALARS]);
pub(super) static REORDER: Kernel = Kernel::new("solve/direct/reorder").types(&[SCALARS]);
pub(super) static COLLECT: Kernel = Kernel::new("solve/direct/collect").types(&[SCALARS]).workgroup(&SWEEP_WORKGROUP);
pub(super) static BORDER: Kernel = Kernel::new("solve/direct/border").types(&[SCALARS]).workgroup(&SWEEP_WORKGROUP);
pub(super) static STEP: Kernel =
    Kernel::new("solve/direct/step").types(&[SCALARS]).tuning(&[&TERMS]).workgroup(&SWEEP_WORKGROUP);

pub(crate) static KERNELS: &[&Kernel] = &[
    &SCALE_ENTRIES,
    &RESCALE,
    &LOCATE,
    &ASYMMETRY,
    &LOAD,
    &ASSEMBLE,
    &PIVOT,
    &PRODUCT,
    &MEASURE,
    &REORDER,
    &COLLECT,
    &BORDER,
    &STEP,
];
