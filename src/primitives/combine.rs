//! The operators of reductions and scans.

use std::ops::BitAnd;

use crate::gpu::shader::Variant;
use crate::scalar::{INTEGERS, ORDERED, SCALARS};
use crate::{Element, Number};

/// The fragments in `shaders/lib/op/`.
pub(super) const OPERATORS: &[&str] = &["sum", "product", "min", "max", "and", "or", "xor", "user"];

/// Those that are built in. They all commute.
pub(super) const BUILT_IN_OPERATORS: &[&str] = OPERATORS.split_at(OPERATORS.len() - 1).0;

pub(super) const SAMPLE_OPERATOR: &str = "fn identity() -> Sample { return Sample(); }
fn combine(a: Sample, b: Sample) -> Sample {
    if b.b != 0 { return b; }
    return Sample(a.key + b.key, a.a, a.b);
}";

/// Whether a variant's operator applies to its type.
pub(super) fn operator_applies(variant: &Variant) -> bool {
    let is_among = |types: &[_]| variant.element().is_some_and(|element| types.contains(&element));
    if is_among(SCALARS) && !is_among(ORDERED) {
        return variant.has("sum");
    }
    is_among(INTEGERS) || !["and", "or", "xor"].into_iter().any(|op| variant.has(op))
}

/// Functions written in WGSL: an operator, a predicate or a comparison.
///
/// Each operation names the functions that it calls. The text may also declare types, constants and
/// other functions, under any names, and it sees the declaration of the element type. Elements are
/// `u32`, `i32`, `f32` or the caller's own type; 64-bit numbers need an adapter that has them.
/// A mistake is an [`Error::Shader`](crate::Error::Shader) that names its line.
///
/// The functions may also be called on values outside the input, whose results are ignored. A loop in the text makes
/// wgpu bound every loop of the kernel, which slows it. On any adapter, a scan takes elements of up to 176 bytes, and a
/// compaction up to 480.
///
/// As a [`Combine`], it defines `identity` and an associative `combine`, which need not commute:
///
/// ```
/// use lanework::primitives::{Wgsl, scan};
///
/// // Carries the last value that is not 0 forward.
/// const FILL_FORWARD: Wgsl = Wgsl::new(
///     "fn identity() -> u32 { return 0u; }
///      fn combine(earlier: u32, later: u32) -> u32 { return select(later, earlier, later == 0u); }",
/// );
///
/// let gpu = lanework::Gpu::open()?;
/// let (sparse, mut filled) = (gpu.upload(&[7u32, 0, 0, 2, 0])?, gpu.zeros(5)?);
/// let mut rec = gpu.record();
/// scan::inclusive(&mut rec, &sparse, &mut filled, FILL_FORWARD)?;
/// rec.submit()?;
/// assert_eq!(filled.to_vec()?, [7, 7, 7, 2, 2]);
/// # Ok::<(), lanework::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Wgsl(pub(super) &'static str);

impl Wgsl {
    /// A device keeps a pipeline for each text that it meets, so make generated text once and leak it.
    pub const fn new(text: &'static str) -> Self {
        Self(text)
    }
}

/// An operator without its Rust type.
#[derive(Clone, Copy, Debug)]
pub struct Operation {
    fragment: &'static str,
    user: Option<&'static str>,
}

impl Operation {
    pub(super) fn is_built_in(self) -> bool {
        self.user.is_none()
    }

    /// Picks this operator in a kernel with the choice `op`.
    pub(super) fn in_variant(self, variant: Variant) -> Variant {
        variant.with("op", self.fragment).with_user_wgsl(self.user)
    }
}

mod sealed {
    pub trait Sealed<T> {
        fn operation(&self) -> super::Operation;
    }
}

/// An associative operator on `T`, with an identity: one of those here, or the caller's own [`Wgsl`].
pub trait Combine<T>: Copy + sealed::Sealed<T> {}

impl<T: Element> Combine<T> for Wgsl {}

impl<T: Element> sealed::Sealed<T> for Wgsl {
    fn operation(&self) -> Operation {
        Operation { fragment: "user", user: Some(self.0) }
    }
}

macro_rules! operators {
    ($($(#[$doc:meta])* $name:ident for $bound:ident: $fragment:literal;)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default)]
        pub struct $name;

        impl<T: Number + $bound> Combine<T> for $name {}

        impl<T: Number + $bound> sealed::Sealed<T> for $name {
            fn operation(&self) -> Operation {
                Operation { fragment: $fragment, user: None }
            }
        }
    )*};
}

operators! {
    /// Addition, from 0. Integers wrap. It is the one operator that complex numbers take.
    Sum for Number: "sum";
    /// Multiplication, from 1. Integers wrap.
    Product for PartialOrd: "product";
    /// The least value, from the type's greatest or from infinity. A NaN wins.
    Min for PartialOrd: "min";
    /// The greatest value, from the type's least or from minus infinity. A NaN wins.
    Max for PartialOrd: "max";
    /// Bitwise and of integers, from all ones.
    And for BitAnd: "and";
    /// Bitwise or of integers, from 0.
    Or for BitAnd: "or";
    /// Bitwise exclusive or of integers, from 0.
    Xor for BitAnd: "xor";
}
