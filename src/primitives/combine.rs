//! The operators of reductions and scans.

use crate::Number;

/// The fragments in `shaders/lib/op/`.
pub(super) const OPERATORS: &[&str] = &["sum", "product", "min", "max"];

mod sealed {
    pub trait Sealed<T> {
        fn fragment(&self) -> &'static str;
    }
}

/// An associative operator on `T`, with an identity.
pub trait Combine<T>: sealed::Sealed<T> {}

macro_rules! operators {
    ($($(#[$doc:meta])* $name:ident: $fragment:literal;)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default)]
        pub struct $name;

        impl<T: Number + PartialOrd> Combine<T> for $name {}

        impl<T: Number + PartialOrd> sealed::Sealed<T> for $name {
            fn fragment(&self) -> &'static str {
                $fragment
            }
        }
    )*};
}

operators! {
    /// Addition, from 0. Integers wrap.
    Sum: "sum";
    /// Multiplication, from 1. Integers wrap.
    Product: "product";
    /// The least value, from the type's greatest or from infinity. A NaN wins.
    Min: "min";
    /// The greatest value, from the type's least or from minus infinity. A NaN wins.
    Max: "max";
}
