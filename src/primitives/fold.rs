//! The host's side of `shaders/lib/fold.wgsl`.

use crate::Gpu;
use crate::gpu::{Kernel, Tunable};

/// The items that an invocation takes in one step.
pub(crate) static FOLD_ITEMS: Tunable = Tunable::new("FOLD_ITEMS", 4, 1);

/// The most workgroups of a fold, and so the most shares that its second launch adds up.
static FOLD_GROUPS: Tunable = Tunable::new("FOLD_GROUPS", 2048, 1024);

/// The workgroups that fold `items` items. Even none need one, which gives the identity.
pub(crate) fn groups(gpu: &Gpu, items: usize) -> usize {
    items.div_ceil(Kernel::WORKGROUP * gpu.tuned(&FOLD_ITEMS)).clamp(1, gpu.tuned(&FOLD_GROUPS))
}
