//! Finding many keys in a sorted array.

use super::key_bits::{KEY_BITS, for_key, is_key};
use super::sort::Key;
use super::sort::key::ORDERS;
use crate::error::check_length;
use crate::gpu::{Kernel, Work};
use crate::{Recorder, Result, View, ViewMut};

pub(super) static SEARCH: Kernel =
    Kernel::new("primitives/search").types(&[KEY_BITS]).choices(&[("order", ORDERS)]).only(is_key);

/// Records finding, for each needle, how many of the `sorted` keys are less than it.
///
/// The order is that of an ascending sort: see [`Key`]. The needles may be in any order. If `sorted` is not in order,
/// the positions are unspecified, but at most its length.
///
/// ```
/// use lanework::primitives::{lower_bound, upper_bound};
///
/// let gpu = lanework::Gpu::open()?;
/// let (times, wanted) = (gpu.upload(&[1.0f32, 2.0, 2.0, 5.0])?, gpu.upload(&[2.0, 9.0])?);
/// let (mut starts, mut ends) = (gpu.zeros(2)?, gpu.zeros(2)?);
/// let mut rec = gpu.record();
/// lower_bound(&mut rec, &times, &wanted, &mut starts)?;
/// upper_bound(&mut rec, &times, &wanted, &mut ends)?;
/// rec.submit()?;
/// assert_eq!((starts.to_vec()?, ends.to_vec()?), (vec![1, 4], vec![3, 4]));
/// # Ok::<(), lanework::Error>(())
/// ```
pub fn lower_bound<'v, K: Key>(
    rec: &mut Recorder<'_>,
    sorted: impl Into<View<'v, K>>,
    needles: impl Into<View<'v, K>>,
    positions: impl Into<ViewMut<'v, u32>>,
) -> Result<()> {
    search(rec, sorted.into(), needles.into(), positions.into(), false)
}

/// Like [`lower_bound`], but also counts the keys that tie with the needle.
pub fn upper_bound<'v, K: Key>(
    rec: &mut Recorder<'_>,
    sorted: impl Into<View<'v, K>>,
    needles: impl Into<View<'v, K>>,
    positions: impl Into<ViewMut<'v, u32>>,
) -> Result<()> {
    search(rec, sorted.into(), needles.into(), positions.into(), true)
}

fn search<K: Key>(
    rec: &mut Recorder<'_>,
    sorted: View<'_, K>,
    needles: View<'_, K>,
    positions: ViewMut<'_, u32>,
    after_ties: bool,
) -> Result<()> {
    check_length("the array of a search's positions", positions.len(), needles.len())?;
    rec.launch(for_key::<K>(&SEARCH))
        .flag("after_ties", after_ties)
        .read("sorted", sorted.cast::<K::Bits>())
        .read("needles", needles.cast::<K::Bits>())
        .write("positions", positions)
        .work(Work::JUMP * needles.len() * (sorted.len().max(1).ilog2() as usize).div_ceil(2))
        .invocations(needles.len())
}
