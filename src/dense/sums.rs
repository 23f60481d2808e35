//! Dot products and norms. A first launch leaves each workgroup's share, and a second adds the shares up.

use crate::error::check_length;
use crate::gpu::Kernel;
use crate::gpu::shader::Variant;
use crate::primitives::fold::{self, FOLD_ITEMS};
use crate::primitives::{Sum, reduce};
use crate::scalar::{REALS, VALUES};
use crate::{Element, Gpu, Real, Recorder, Result, Scalar, Value, View, ViewMut};

const COUNTS: [&str; 3] = ["1", "2", "3"];

/// The sums that make up a norm.
pub(crate) const NORM_SUMS: usize = 3;

pub(super) static DOT: Kernel = Kernel::new("dense/dot")
    .types(&[VALUES])
    .choices(&[("x", &["plain", "conjugated"])])
    .only(|variant| variant.has("plain") || variant.element().is_some_and(|element| element.part.is_some()))
    .tuning(&[&FOLD_ITEMS]);
pub(super) static TOTAL: Kernel =
    Kernel::new("dense/total").types(&[REALS]).choices(&[("count", &COUNTS)]).tuning(&[&FOLD_ITEMS]);
pub(super) static NORM_SQUARES: Kernel = Kernel::new("dense/norm_squares").types(&[REALS]).tuning(&[&FOLD_ITEMS]);
pub(super) static NORM: Kernel = Kernel::new("dense/norm").types(&[REALS]).tuning(&[&FOLD_ITEMS]);

/// Records `result[0] = Σ conj(x[i]) · y[i]`. Integers wrap.
pub fn dot<'v, T: Value>(
    rec: &mut Recorder<'_>,
    x: impl Into<View<'v, T>>,
    y: impl Into<View<'v, T>>,
    result: impl Into<ViewMut<'v, T>>,
) -> Result<()> {
    sum_of_products(rec, dot_variant::<T>(true), [x.into(), y.into()], result.into())
}

/// Records `result[0] = Σ x[i] · y[i]`, which differs from [`dot`] only for complex numbers.
pub fn dot_unconjugated<'v, T: Value>(
    rec: &mut Recorder<'_>,
    x: impl Into<View<'v, T>>,
    y: impl Into<View<'v, T>>,
    result: impl Into<ViewMut<'v, T>>,
) -> Result<()> {
    sum_of_products(rec, dot_variant::<T>(false), [x.into(), y.into()], result.into())
}

fn dot_variant<T: Element>(conjugates: bool) -> Variant {
    DOT.of::<T>().with("x", if conjugates && T::WGSL.part.is_some() { "conjugated" } else { "plain" })
}

fn sum_of_products<T: Value>(
    rec: &mut Recorder<'_>,
    variant: Variant,
    [x, y]: [View<'_, T>; 2],
    result: ViewMut<'_, T>,
) -> Result<()> {
    check_length("the vector y", y.len(), x.len())?;
    check_length("the result of a dot product", result.len(), 1)?;
    let groups = share_count::<T>(rec.gpu(), x.len());
    let mut shares = rec.scratch::<T>(groups)?;
    rec.launch(variant).read("x", x).read("y", y).write("partials", &mut shares).workgroups(groups)?;
    reduce(rec, &shares, result, Sum)
}

pub(super) fn real_norm<T: Real>(rec: &mut Recorder<'_>, x: View<'_, T>, result: ViewMut<'_, T>) -> Result<()> {
    let mut shares = rec.scratch(NORM_SUMS * share_count::<T>(rec.gpu(), x.len()))?;
    norm_shares(rec, x, shares.view_mut())?;
    norm_from_shares(rec, shares.view(), result)
}

/// The shares that a sum over a vector of this length comes in.
pub(crate) fn share_count<T: Element>(gpu: &Gpu, len: usize) -> usize {
    fold::groups(gpu, len.div_ceil(T::WGSL.pack()))
}

pub(crate) fn dot_shares<T: Scalar>(
    rec: &mut Recorder<'_>,
    x: View<'_, T>,
    y: View<'_, T>,
    shares: ViewMut<'_, T>,
) -> Result<()> {
    let groups = shares.len();
    rec.launch(dot_variant::<T>(true)).read("x", x).read("y", y).write("partials", shares).workgroups(groups)
}

/// Adds up the shares of one, two or three sums that lie side by side.
pub(crate) fn total<R: Real>(rec: &mut Recorder<'_>, shares: View<'_, R>, totals: ViewMut<'_, R>) -> Result<()> {
    let variant = TOTAL.of::<R>().with("count", COUNTS[totals.len() - 1]);
    rec.launch(variant).read("partials", shares).write("totals", totals).workgroups(1)
}

/// A complex vector has the norm of the real vector of its parts.
pub(crate) fn norm_shares<T: Scalar>(
    rec: &mut Recorder<'_>,
    x: View<'_, T>,
    shares: ViewMut<'_, T::Real>,
) -> Result<()> {
    let groups = shares.len() / NORM_SUMS;
    rec.launch(NORM_SQUARES.of::<T::Real>()).read("x", x.cast::<T::Real>()).write("partials", shares).workgroups(groups)
}

pub(crate) fn norm_from_shares<R: Real>(
    rec: &mut Recorder<'_>,
    shares: View<'_, R>,
    result: ViewMut<'_, R>,
) -> Result<()> {
    rec.launch(NORM.of::<R>()).read("partials", shares).write("result", result).workgroups(1)
}
