//! The types that can be sorted by their bits.

use std::ops::Range;

use crate::{Element, Error, Result, f16};

mod sealed {
    pub trait Sealed {
        /// The unsigned type of the same size, as which keys are moved.
        type Bits: crate::Element;
        /// The fragment `shaders/primitives/sort/order_NAME.wgsl`.
        const ORDER: &'static str;
    }
}

/// An integer or float that can be sorted.
///
/// Among floats, −0 and +0 tie, and all NaNs tie as greater than infinity. Keys keep their bits.
pub trait Key: Element + sealed::Sealed {}

/// The values of [`sealed::Sealed::ORDER`].
pub(in crate::primitives) const ORDERS: &[&str] = &["unsigned", "signed", "float"];

/// Fails unless `K` has these bits.
pub(in crate::primitives) fn check_bits<K: Key>(bits: &Range<u32>) -> Result<()> {
    let width = 8 * size_of::<K>() as u32;
    if bits.start > bits.end || bits.end > width {
        return Err(Error::invalid(format!("{bits:?} is not a range of the {width} bits of {}", K::WGSL.name)));
    }
    Ok(())
}

macro_rules! keys {
    ($($order:literal: $($type:ty as $bits:ty),*;)*) => {$($(
        impl Key for $type {}

        impl sealed::Sealed for $type {
            type Bits = $bits;
            const ORDER: &'static str = $order;
        }
    )*)*};
}

keys! {
    "unsigned": u8 as u8, u16 as u16, u32 as u32, u64 as u64;
    "signed": i8 as u8, i16 as u16, i32 as u32, i64 as u64;
    "float": f16 as u16, f32 as u32, f64 as u64;
}
