//! The element types, and the WGSL that each one brings.

mod convert;
mod element;
mod number;

pub use convert::ConvertsTo;
pub(crate) use element::Source;
pub use element::{Element, WgslType};
pub use number::{Number, Real, Scalar};

use num_complex::{Complex32, Complex64};

/// The types that implement [`Real`].
pub(crate) const REALS: &[WgslType] = &[f32::WGSL, f64::WGSL];

/// The types that implement [`Scalar`].
pub(crate) const SCALARS: &[WgslType] = &[f32::WGSL, f64::WGSL, Complex32::WGSL, Complex64::WGSL];

/// The integer types that implement [`Number`].
pub(crate) const INTEGERS: &[WgslType] = &[u32::WGSL, i32::WGSL, u64::WGSL, i64::WGSL];

/// The types that implement [`Number`] and have an order.
pub(crate) const ORDERED: &[WgslType] = &[u32::WGSL, i32::WGSL, u64::WGSL, i64::WGSL, f32::WGSL, f64::WGSL];

/// The types that implement [`Number`].
pub(crate) const NUMBERS: &[WgslType] =
    &[u32::WGSL, i32::WGSL, u64::WGSL, i64::WGSL, f32::WGSL, f64::WGSL, Complex32::WGSL, Complex64::WGSL];

/// The integer types of 8 and 16 bits, which implement [`Number`] too.
pub(crate) const NARROW_INTEGERS: &[WgslType] = &[u8::WGSL, i8::WGSL, u16::WGSL, i16::WGSL];

/// Every type with a fragment in `shaders/scalar/`.
pub(crate) const BUILT_IN: &[WgslType] =
    &joined::<{ NUMBERS.len() + NARROW_INTEGERS.len() + 1 }>(&[NUMBERS, NARROW_INTEGERS, &[half::f16::WGSL]]);

/// The `N` types of several lists, as one list.
const fn joined<const N: usize>(mut lists: &[&[WgslType]]) -> [WgslType; N] {
    let (mut all, mut count) = ([u32::WGSL; N], 0);
    while let [list, rest @ ..] = lists {
        all.split_at_mut(count).1.split_at_mut(list.len()).0.copy_from_slice(list);
        (lists, count) = (rest, count + list.len());
    }
    assert!(count == N);
    all
}
