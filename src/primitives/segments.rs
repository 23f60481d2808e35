//! Reducing each segment of an array.
//!
//! A segmented scan leaves each total at the end of its segment, so the work is even however uneven the segments are.

use super::gather::{Gather, scatter_words};
use super::{Combine, Compact, Scan, reduce};
use crate::error::check_length;
use crate::{Array, Element, Number, Recorder, Result, View, ViewMut};

/// Records combining `input[offsets[i]..offsets[i + 1]]` into `totals[i]`, in order.
///
/// `offsets` has one element more than `totals`. An empty segment gives the identity, and an offset past the end
/// stands for the end. Offsets that decrease give unspecified totals.
///
/// ```
/// use lanework::primitives::{Sum, reduce_segments};
///
/// let gpu = lanework::Gpu::open()?;
/// let (values, offsets) = (gpu.upload(&[1, 2, 3, 4])?, gpu.upload(&[0, 3, 3, 4])?);
/// let mut totals = gpu.zeros(3)?;
/// let mut rec = gpu.record();
/// reduce_segments(&mut rec, &values, &offsets, &mut totals, Sum)?;
/// rec.submit()?;
/// assert_eq!(totals.to_vec()?, [6, 0, 4]);
/// # Ok::<(), lanework::Error>(())
/// ```
pub fn reduce_segments<'v, T: Element>(
    rec: &mut Recorder<'_>,
    input: impl Into<View<'v, T>>,
    offsets: impl Into<View<'v, u32>>,
    totals: impl Into<ViewMut<'v, T>>,
    operator: impl Combine<T>,
) -> Result<()> {
    let (input, offsets, totals) = (input.into(), offsets.into(), totals.into());
    check_length("the array of the segments' offsets", offsets.len(), totals.len() + 1)?;
    let running = running_totals(rec, input, offsets, None, operator)?;
    let mut identity = rec.scratch(1)?;
    reduce(rec, input.slice(..0)?, &mut identity, operator)?;
    Gather { fallback: Some(identity.view()), ..Gather::new("segment_ends", offsets) }.record(
        rec,
        running.view(),
        totals,
    )
}

/// Records combining the values of each run of equal keys, in order.
///
/// The first key and the total of each run go to the start of `unique_keys` and `totals`, and the number of runs
/// to `count[0]`. All four arrays have the same length, and the rest of the outputs stays.
/// The two zeros are equal, and so are all NaNs.
///
/// ```
/// use lanework::primitives::{Max, reduce_by_key};
///
/// let gpu = lanework::Gpu::open()?;
/// let (cells, speeds) = (gpu.upload(&[7u32, 7, 2])?, gpu.upload(&[1.5f32, 4.0, 3.0])?);
/// let (mut unique, mut fastest, mut count) = (gpu.zeros(3)?, gpu.zeros(3)?, gpu.zeros(1)?);
/// let mut rec = gpu.record();
/// reduce_by_key(&mut rec, (&cells, &speeds), (&mut unique, &mut fastest), &mut count, Max)?;
/// rec.submit()?;
/// assert_eq!((count.to_vec()?, fastest.slice(..2)?.to_vec()?), (vec![2], vec![4.0, 3.0]));
/// # Ok::<(), lanework::Error>(())
/// ```
pub fn reduce_by_key<'v, K: Number + PartialOrd, T: Element>(
    rec: &mut Recorder<'_>,
    (keys, values): (impl Into<View<'v, K>>, impl Into<View<'v, T>>),
    (unique_keys, totals): (impl Into<ViewMut<'v, K>>, impl Into<ViewMut<'v, T>>),
    count: impl Into<ViewMut<'v, u32>>,
    operator: impl Combine<T>,
) -> Result<()> {
    let (keys, values, totals, mut count) = (keys.into(), values.into(), totals.into(), count.into());
    check_length("the array of values", values.len(), keys.len())?;
    check_length("the array for the totals of runs", totals.len(), keys.len())?;
    let starts = find_runs(rec, keys, unique_keys.into(), count.view_mut())?;
    let length = Some(count.view());
    let running = running_totals(rec, values, starts.view(), length, operator)?;
    Gather { length, ..Gather::new("segment_ends", starts.view()) }.record(rec, running.view(), totals)
}

/// Records writing the first key of each run and the count of runs, and returns where they start.
pub(super) fn find_runs<K: Number + PartialOrd>(
    rec: &mut Recorder<'_>,
    keys: View<'_, K>,
    unique_keys: ViewMut<'_, K>,
    count: ViewMut<'_, u32>,
) -> Result<Array<u32>> {
    check_length("the array for the first elements of runs", unique_keys.len(), keys.len())?;
    check_length("the count of runs", count.len(), 1)?;
    let mut starts = rec.scratch(keys.len())?;
    Compact::unique().record_with_starts(rec, keys, unique_keys, starts.view_mut(), count)?;
    Ok(starts)
}

/// An inclusive scan that restarts at each of `starts`, or at the first `length[0]` of them.
fn running_totals<T: Element>(
    rec: &mut Recorder<'_>,
    input: View<'_, T>,
    starts: View<'_, u32>,
    length: Option<View<'_, u32>>,
    operator: impl Combine<T>,
) -> Result<Array<T>> {
    let (mut flags, mut running) = (rec.scratch(input.len())?, rec.scratch(input.len())?);
    rec.fill(&mut flags, 0)?;
    scatter_words(rec, None, starts, length, flags.view_mut())?;
    Scan::inclusive(operator).segments(&flags).record(rec, input, &mut running)?;
    Ok(running)
}
