//! The variants of kernels that compare keys by their bits, in the order of the sort.

use super::sort::Key;
use crate::gpu::Kernel;
use crate::gpu::shader::Variant;
use crate::{Element, WgslType};

/// The unsigned types that keys are read as.
pub(super) const KEY_BITS: &[WgslType] = &[u32::WGSL, u64::WGSL, u16::WGSL, u8::WGSL];

/// Whether some key has a variant's size and order.
pub(super) fn is_key(variant: &Variant) -> bool {
    !(variant.has("float") && variant.element() == Some(u8::WGSL))
}

/// The variant for `K` of a kernel over [`KEY_BITS`] with the choice `order`.
pub(super) fn for_key<K: Key>(kernel: &'static Kernel) -> Variant {
    kernel.of::<K::Bits>().with("order", K::ORDER)
}
