//! Finding where the least or greatest element is.

use super::fold;
use super::key_bits::{KEY_BITS, for_key, is_key};
use super::sort::Key;
use super::sort::key::ORDERS;
use crate::error::check_length;
use crate::gpu::Kernel;
use crate::{Recorder, Result, View, ViewMut};

pub(super) static EXTREME: Kernel = Kernel::new("primitives/extreme")
    .types(&[KEY_BITS])
    .choices(&[("order", ORDERS)])
    .only(is_key)
    .tuning(&[&fold::FOLD_ITEMS]);

/// Records writing the index of the least element to `index[0]`, or `u32::MAX` if there is none.
///
/// A NaN wins, the two zeros tie, and a tie gives the first. [`gather`](super::gather) fetches the element.
///
/// ```
/// use lanework::primitives::arg_min;
///
/// let gpu = lanework::Gpu::open()?;
/// let (energies, mut index) = (gpu.upload(&[4.0f32, -2.0, 0.5, -2.0])?, gpu.zeros(1)?);
/// let mut rec = gpu.record();
/// arg_min(&mut rec, &energies, &mut index)?;
/// rec.submit()?;
/// assert_eq!(index.to_vec()?, [1]);
/// # Ok::<(), lanework::Error>(())
/// ```
pub fn arg_min<'v, K: Key>(
    rec: &mut Recorder<'_>,
    input: impl Into<View<'v, K>>,
    index: impl Into<ViewMut<'v, u32>>,
) -> Result<()> {
    find_extreme(rec, input.into(), index.into(), false)
}

/// Like [`arg_min`], for the greatest element. A NaN wins here too.
pub fn arg_max<'v, K: Key>(
    rec: &mut Recorder<'_>,
    input: impl Into<View<'v, K>>,
    index: impl Into<ViewMut<'v, u32>>,
) -> Result<()> {
    find_extreme(rec, input.into(), index.into(), true)
}

fn find_extreme<K: Key>(
    rec: &mut Recorder<'_>,
    input: View<'_, K>,
    index: ViewMut<'_, u32>,
    greatest: bool,
) -> Result<()> {
    check_length("the result of an arg-min or arg-max", index.len(), 1)?;
    let choose = |rec: &mut Recorder<'_>, candidates: Option<View<'_, u32>>, winners: ViewMut<'_, u32>| {
        let groups = winners.len();
        rec.launch(for_key::<K>(&EXTREME))
            .flag("greatest", greatest)
            .flag("nan_first", !greatest && K::ORDER == "float")
            .read("keys", input.cast::<K::Bits>())
            .read_some("candidates", candidates)
            .write("winners", winners)
            .workgroups(groups)
    };
    let groups = fold::groups(rec.gpu(), input.packs());
    if groups == 1 {
        return choose(rec, None, index);
    }
    let mut candidates = rec.scratch(groups)?;
    choose(rec, None, candidates.view_mut())?;
    choose(rec, Some(candidates.view()), index)
}
