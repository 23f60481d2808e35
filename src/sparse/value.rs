//! The types that a matrix can hold.

use crate::{Complex, Element, Number, Scalar, WgslType};

/// A type that a sparse matrix can hold: a [`Scalar`], or `i32`, whose arithmetic wraps.
pub trait Value: Number {}

impl<T: Scalar> Value for T {}

impl Value for i32 {}

/// The types that implement [`Value`].
pub(super) const VALUES: &[WgslType] = &[f32::WGSL, f64::WGSL, Complex::<f32>::WGSL, Complex::<f64>::WGSL, i32::WGSL];

pub(super) fn is_integer(element: WgslType) -> bool {
    element == i32::WGSL
}

/// The size of a real or an imaginary part.
pub(super) fn part_bytes(element: WgslType) -> usize {
    element.part.map_or(element.bytes, |part| part.bytes)
}
