//! The pairs of types that arrays convert between.

use half::f16;
use num_complex::Complex;

use super::{Element, Real};

mod sealed {
    /// The real types that the conversion works on, part by part.
    pub trait Parts<U> {
        type SourcePart: super::Element;
        type DestinationPart: super::Element;
    }
}

/// A type that [`Recorder::convert`](crate::Recorder::convert) turns into `U`.
/// Both are among [`f16`](struct@f16), `f32` and `f64`, or both are complex.
pub trait ConvertsTo<U>: Element + sealed::Parts<U> {}

macro_rules! conversions {
    ($($source:ty => $($destination:ty),*;)*) => {$($(
        impl ConvertsTo<$destination> for $source {}

        impl sealed::Parts<$destination> for $source {
            type SourcePart = $source;
            type DestinationPart = $destination;
        }
    )*)*};
}

conversions! {
    f16 => f16, f32, f64;
    f32 => f16, f32, f64;
    f64 => f16, f32, f64;
}

impl<T: Real, U: Real> ConvertsTo<Complex<U>> for Complex<T> where Self: Element {}

impl<T: Real, U: Real> sealed::Parts<Complex<U>> for Complex<T> {
    type SourcePart = T;
    type DestinationPart = U;
}
