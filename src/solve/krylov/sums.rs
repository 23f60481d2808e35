//! A solver's real sums, on their way from the workgroups that make them to the kernel that uses them.

use crate::dense::sums::{NORM_SUMS, norm_from_shares, norm_shares, share_count, total};
use crate::solve::distributed::{MaybeReducer, agreed};
use crate::{Array, Gpu, Real, Recorder, Result, Scalar, View, ViewMut, dense};

/// The workgroups' shares of a few sums. A reducer may flush, so these are not scratch.
pub(super) struct Sums<R: Real> {
    shares: Array<R>,
    count: usize,
    /// Made when a reducer first needs it.
    totals: Option<Array<R>>,
}

impl<R: Real> Sums<R> {
    pub(super) fn new(gpu: &Gpu, count: usize, groups: usize) -> Result<Self> {
        Ok(Self { shares: gpu.zeros(count * groups)?, count, totals: None })
    }

    /// The workgroups that write shares.
    pub(super) fn groups(&self) -> usize {
        self.shares.len() / self.count
    }

    pub(super) fn shares(&mut self) -> ViewMut<'_, R> {
        self.shares.view_mut()
    }

    /// Shares that add up to the sums over the whole system.
    pub(super) fn gather(&mut self, rec: &mut Recorder<'_>, reducer: MaybeReducer<'_, R>) -> Result<View<'_, R>> {
        let Some(reducer) = reducer else { return Ok(self.shares.view()) };
        let totals = self.totals.take().map_or_else(|| rec.gpu().zeros(self.count), Ok)?;
        let totals = self.totals.insert(totals);
        total(rec, self.shares.view(), totals.view_mut())?;
        reducer.sum(rec, totals.view_mut())?;
        Ok(totals.view())
    }
}

/// Records ‖x‖ over the whole system, into scratch.
pub(in crate::solve) fn record_norm<T: Scalar>(
    rec: &mut Recorder<'_>,
    x: View<'_, T>,
    reducer: MaybeReducer<'_, T>,
) -> Result<Array<T::Real>> {
    let shares = rec.scratch(NORM_SUMS * share_count::<T>(rec.gpu(), x.len()))?;
    let mut sums = Sums { shares, count: NORM_SUMS, totals: None };
    norm_shares(rec, x, sums.shares())?;
    let shares = sums.gather(rec, reducer)?;
    let mut norm = rec.scratch(1)?;
    norm_from_shares(rec, shares, norm.view_mut())?;
    Ok(norm)
}

/// Waits for ‖x‖ over the whole system.
pub(in crate::solve) async fn norm_of<T: Scalar>(
    rec: &mut Recorder<'_>,
    x: View<'_, T>,
    reducer: MaybeReducer<'_, T>,
) -> Result<f64> {
    let norm = record_norm(rec, x, reducer)?;
    Ok(agreed(reducer, rec.wait_for_async(norm.view()).await?)?[0].into())
}

/// Waits for xᴴ y over the whole system.
pub(in crate::solve) fn dot_of<T: Scalar>(
    rec: &mut Recorder<'_>,
    x: View<'_, T>,
    y: View<'_, T>,
    reducer: MaybeReducer<'_, T>,
) -> Result<T> {
    let mut sum = rec.unwritten(1)?;
    dense::dot(rec, x, y, &mut sum)?;
    if let Some(reducer) = reducer {
        reducer.sum(rec, sum.view_mut().cast())?;
    }
    Ok(agreed(reducer, rec.wait_for(sum.view())?)?[0])
}

/// Waits for ‖x‖, and records dividing x by it unless it is zero or not finite.
pub(in crate::solve) async fn normalise<T: Scalar>(
    rec: &mut Recorder<'_>,
    x: ViewMut<'_, T>,
    reducer: MaybeReducer<'_, T>,
) -> Result<f64> {
    let norm = norm_of(rec, x.view(), reducer).await?;
    if norm.is_normal() {
        dense::scale(rec, T::from_parts(norm.recip(), 0.0), x)?;
    }
    Ok(norm)
}
