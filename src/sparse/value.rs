//! The types that a matrix can hold.

pub(super) use crate::scalar::VALUES;
pub use crate::scalar::Value;
use crate::{Element, WgslType};

pub(super) fn is_integer(element: WgslType) -> bool {
    element == i32::WGSL
}

/// The size of a real or an imaginary part.
pub(super) fn part_bytes(element: WgslType) -> usize {
    element.part.map_or(element.bytes, |part| part.bytes)
}
