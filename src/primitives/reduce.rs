//! Reducing an array to one value.

use super::combine::{BUILT_IN_OPERATORS, Operation, operator_applies};
use super::scan::passes::Passes;
use super::{Combine, fold};
use crate::error::check_length;
use crate::gpu::{Kernel, Sections};
use crate::scalar::NUMBERS;
use crate::{Element, Recorder, Result, View, ViewMut};

pub(super) static REDUCE: Kernel = Kernel::new("primitives/reduce")
    .types(&[NUMBERS])
    .choices(&[("op", BUILT_IN_OPERATORS)])
    .only(operator_applies)
    .tuning(&[&fold::FOLD_ITEMS]);

/// Records combining all of `input` into `result`, which has one element. No input gives the identity.
///
/// The order depends only on the length and on where the array's segments end, so floats give the same bits on every run.
///
/// ```
/// use lanework::primitives::{Sum, reduce};
///
/// let gpu = lanework::Gpu::open()?;
/// let (values, mut total) = (gpu.upload(&[1u32, 2, 3])?, gpu.zeros(1)?);
/// let mut rec = gpu.record();
/// reduce(&mut rec, &values, &mut total, Sum)?;
/// rec.submit()?;
/// assert_eq!(total.to_vec()?, [6]);
/// # Ok::<(), lanework::Error>(())
/// ```
pub fn reduce<'v, T: Element>(
    rec: &mut Recorder<'_>,
    input: impl Into<View<'v, T>>,
    result: impl Into<ViewMut<'v, T>>,
    operator: impl Combine<T>,
) -> Result<()> {
    let (input, result) = (input.into(), result.into());
    check_length("the result of a reduction", result.len(), 1)?;
    record(rec, input, result, operator.operation())
}

fn record<T: Element>(
    rec: &mut Recorder<'_>,
    input: View<'_, T>,
    result: ViewMut<'_, T>,
    operation: Operation,
) -> Result<()> {
    let sections = Sections::new(input.len()).of(input, 1);
    if sections.are_several() {
        let mut totals = rec.scratch::<T>(sections.clone().count())?;
        for (index, section) in sections.enumerate() {
            record(rec, input.rows(&section, 1)?, totals.slice_mut(index..=index)?, operation)?;
        }
        return record(rec, totals.view(), result, operation);
    }
    if !operation.is_built_in() {
        return Passes::new(operation).reduce(rec, input, result);
    }
    let variant = operation.in_variant(REDUCE.of::<T>());
    let groups = fold::groups(rec.gpu(), input.packs());
    if groups == 1 {
        return rec.launch(variant).read("input", input).write("totals", result).workgroups(1);
    }
    let mut totals = rec.scratch::<T>(groups)?;
    rec.launch(variant).read("input", input).write("totals", &mut totals).workgroups(groups)?;
    rec.launch(variant).read("input", &totals).write("totals", result).workgroups(1)
}
