//! The element types, and the WGSL that each one brings.

mod element;
mod number;

pub(crate) use element::Source;
pub use element::{Element, WgslType};
pub use number::{Number, Real, Scalar};

use num_complex::{Complex32, Complex64};

/// The types that implement [`Real`].
pub(crate) const REALS: &[WgslType] = &[f32::WGSL, f64::WGSL];

/// The types that implement [`Scalar`].
pub(crate) const SCALARS: &[WgslType] = &[f32::WGSL, f64::WGSL, Complex32::WGSL, Complex64::WGSL];

/// The integer types that implement [`Number`].
pub(crate) const INTEGERS: &[WgslType] = &[u32::WGSL, i32::WGSL];

/// The types that implement [`Number`] and have an order.
pub(crate) const ORDERED: &[WgslType] = &[u32::WGSL, i32::WGSL, f32::WGSL, f64::WGSL];

/// The types that implement [`Number`].
pub(crate) const NUMBERS: &[WgslType] = &[u32::WGSL, i32::WGSL, f32::WGSL, f64::WGSL, Complex32::WGSL, Complex64::WGSL];
