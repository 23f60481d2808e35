//! A solver's sums, on their way from the workgroups that make them to the kernel that uses them.

use crate::dense::sums::total;
use crate::{Array, Gpu, Real, Recorder, Reducer, Result, View, ViewMut};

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
