//! Norms, and the place of the largest magnitude.

use super::sums::real_norm;
use crate::error::check_length;
use crate::gpu::shader::Variant;
use crate::gpu::{Kernel, Tunable};
use crate::primitives::{Max, Sum, arg_max, gather, reduce};
use crate::scalar::{REALS, VALUES};
use crate::{Array, Element, Recorder, Result, Value, View, ViewMut};

static ITEMS: Tunable = Tunable::new("MAGNITUDE_ITEMS", 16, 16);

pub(super) static MAGNITUDES: Kernel = with_magnitudes("dense/magnitudes").tuning(&[&ITEMS]);

/// A kernel with a [`Value`] in `T`, its magnitude's type in `U`, and a `$kind` that says whether it is an integer.
pub(super) const fn with_magnitudes(path: &'static str) -> Kernel {
    Kernel::new(path).types(&[VALUES, REALS]).choices(&[("kind", &["float", "integer"])]).only(|variant| {
        variant.element().is_some_and(|element| {
            let magnitude = if element.is_i32() { f64::WGSL } else { element.real_part() };
            variant.second_element() == Some(magnitude) && variant.has("integer") == element.is_i32()
        })
    })
}

pub(super) fn variant_for<T: Value>(kernel: &'static Kernel) -> Variant {
    kernel.of::<T>().and::<T::Magnitude>().with("kind", if T::WGSL.is_i32() { "integer" } else { "float" })
}

/// What each run of a vector comes to. There is at least one run.
struct Runs<R> {
    sums: Array<R>,
    largest: Array<R>,
    places: Array<u32>,
}

/// With `squares`, a run's sum is its Euclidean norm.
fn runs<T: Value>(rec: &mut Recorder<'_>, x: View<'_, T>, squares: bool) -> Result<Runs<T::Magnitude>> {
    let count = x.len().div_ceil(Kernel::WORKGROUP * rec.gpu().tuned(&ITEMS)).max(1);
    let mut runs = Runs { sums: rec.scratch(count)?, largest: rec.scratch(count)?, places: rec.scratch(count)? };
    rec.launch(variant_for::<T>(&MAGNITUDES))
        .flag("squares", squares)
        .read("x", x)
        .write("sums", &mut runs.sums)
        .write("largest", &mut runs.largest)
        .write("places", &mut runs.places)
        .workgroups(count)?;
    Ok(runs)
}

fn one_result<'v, R: Element>(result: impl Into<ViewMut<'v, R>>) -> Result<ViewMut<'v, R>> {
    let result = result.into();
    check_length("the result of a norm", result.len(), 1)?;
    Ok(result)
}

/// Records `result[0] = ‖x‖₂`. It neither overflows nor underflows when the answer is representable.
pub fn norm<'v, T: Value>(
    rec: &mut Recorder<'_>,
    x: impl Into<View<'v, T>>,
    result: impl Into<ViewMut<'v, T::Magnitude>>,
) -> Result<()> {
    let (x, result) = (x.into(), one_result(result)?);
    if T::WGSL.is_i32() {
        let norms = runs(rec, x, true)?.sums;
        return real_norm(rec, norms.view(), result);
    }
    // A complex vector has the norm of the real vector of its parts.
    real_norm(rec, x.cast(), result)
}

/// Records `result[0] = Σ |x[i]|`. A complex magnitude is the modulus, which is found without overflow.
pub fn one_norm<'v, T: Value>(
    rec: &mut Recorder<'_>,
    x: impl Into<View<'v, T>>,
    result: impl Into<ViewMut<'v, T::Magnitude>>,
) -> Result<()> {
    let (result, sums) = (one_result(result)?, runs(rec, x.into(), false)?.sums);
    reduce(rec, &sums, result, Sum)
}

/// Records `result[0] = max |x[i]|`, which is 0 for no elements and NaN if any is.
pub fn max_norm<'v, T: Value>(
    rec: &mut Recorder<'_>,
    x: impl Into<View<'v, T>>,
    result: impl Into<ViewMut<'v, T::Magnitude>>,
) -> Result<()> {
    let (result, largest) = (one_result(result)?, runs(rec, x.into(), false)?.largest);
    reduce(rec, &largest, result, Max)
}

/// Records writing the first `i` with the largest `|x[i]|` to `index[0]`, or `u32::MAX` if there is none. A NaN wins.
pub fn arg_max_abs<'v, T: Value>(
    rec: &mut Recorder<'_>,
    x: impl Into<View<'v, T>>,
    index: impl Into<ViewMut<'v, u32>>,
) -> Result<()> {
    let index = index.into();
    check_length("the result of an arg-max", index.len(), 1)?;
    let (Runs { largest, places, .. }, mut run) = (runs(rec, x.into(), false)?, rec.scratch(1)?);
    match size_of::<T::Magnitude>() {
        4 => arg_max(rec, largest.view().cast::<f32>(), &mut run),
        _ => arg_max(rec, largest.view().cast::<f64>(), &mut run),
    }?;
    gather(rec, &places, &run, index)
}
