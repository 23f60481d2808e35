//! The host's side of `shaders/lib/fold.wgsl`.

use crate::Gpu;
use crate::gpu::{Kernel, Tunable};

/// The items that an invocation takes in one step.
pub(crate) static FOLD_ITEMS: Tunable = Tunable { name: "FOLD_ITEMS", roomy: 4, compact: 1 };

/// The most workgroups of a fold, and so the most shares that its second launch adds up.
static FOLD_GROUPS: Tunable = Tunable { name: "FOLD_GROUPS", roomy: 2048, compact: 1024 };

/// The workgroups that fold `items` items. Even none need one, which gives the identity.
pub(crate) fn groups(gpu: &Gpu, items: usize) -> usize {
    items.div_ceil(Kernel::WORKGROUP * gpu.tuned(&FOLD_ITEMS)).clamp(1, gpu.tuned(&FOLD_GROUPS))
}
