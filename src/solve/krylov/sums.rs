//! A solver's sums, on their way from the workgroups that make them to the kernel that uses them.

use crate::dense::sums::{NORM_SUMS, norm_from_shares, norm_shares, share_count, total};
use crate::{Array, Gpu, Operator, Real, Recorder, Reducer, Result, Scalar, View, ViewMut};

/// The workgroups' shares of a few sums. A reducer may flush, so these are not scratch.
pub(super) struct Sums<'a, R: Real> {
    shares: Array<R>,
    groups: usize,
    distributed: Option<(&'a dyn Reducer<R>, Array<R>)>,
}

impl<'a, R: Real> Sums<'a, R> {
    pub(super) fn new(gpu: &Gpu, count: usize, groups: usize, reducer: Option<&'a dyn Reducer<R>>) -> Result<Self> {
        let distributed = reducer.map(|reducer| gpu.zeros(count).map(|totals| (reducer, totals))).transpose()?;
        Ok(Self { shares: gpu.zeros(count * groups)?, groups, distributed })
    }

    /// Sums for [`norm`](Self::norm) of the vectors that `matrix` gives.
    pub(super) fn for_norms<T: Scalar<Real = R>>(gpu: &Gpu, matrix: &'a dyn Operator<T>) -> Result<Self> {
        Self::new(gpu, NORM_SUMS, share_count::<T>(gpu, matrix.rows()), matrix.reducer())
    }

    /// Records `result[0] = ‖x‖` over the whole system.
    pub(super) fn norm<T: Scalar<Real = R>>(
        &mut self,
        rec: &mut Recorder<'_>,
        x: View<'_, T>,
        result: ViewMut<'_, R>,
    ) -> Result<()> {
        norm_shares(rec, x, self.shares())?;
        let shares = self.gather(rec)?;
        norm_from_shares(rec, shares, result)
    }

    /// The workgroups that write shares.
    pub(super) fn groups(&self) -> usize {
        self.groups
    }

    pub(super) fn shares(&mut self) -> ViewMut<'_, R> {
        self.shares.view_mut()
    }

    /// Shares that add up to the sums over the whole system.
    pub(super) fn gather(&mut self, rec: &mut Recorder<'_>) -> Result<View<'_, R>> {
        let Some((reducer, totals)) = &mut self.distributed else { return Ok(self.shares.view()) };
        total(rec, self.shares.view(), totals.view_mut())?;
        reducer.sum(rec, totals.view_mut())?;
        Ok(totals.view())
    }
}
