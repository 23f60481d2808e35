//! Restriction and prolongation between a fine vector and a coarse one.

use crate::error::{check_length, check_limit};
use crate::primitives::{Scan, Sort, Sum, gather, lower_bound, reduce_segments};
use crate::{Array, Number, Recorder, Result, View, ViewMut};

/// A grouping of a fine vector's elements, with one element of a coarse vector for each group.
///
/// ```
/// use lanework::dense::Aggregates;
///
/// let gpu = lanework::Gpu::open()?;
/// let (map, mut fine) = (gpu.upload(&[1, 0, 1, u32::MAX])?, gpu.upload(&[1, 2, 3, 4])?);
/// let mut coarse = gpu.zeros(2)?;
/// let mut rec = gpu.record();
/// let aggregates = Aggregates::new(&mut rec, &map, 2)?;
/// aggregates.restrict(&mut rec, &fine, &mut coarse)?;
/// aggregates.prolong(&mut rec, &coarse, &mut fine)?;
/// rec.submit()?;
/// assert_eq!((coarse.to_vec()?, fine.to_vec()?), (vec![2, 4], vec![4, 2, 4, 0]));
/// # Ok::<(), lanework::Error>(())
/// ```
#[derive(Debug)]
pub struct Aggregates {
    map: Array<u32>,
    /// The fine indices, group by group, and where each group starts among them.
    members: Array<u32>,
    offsets: Array<u32>,
}

impl Aggregates {
    /// Records putting fine element `i` in group `map[i]`, or in none if that is `groups` or more.
    pub fn new<'v>(rec: &mut Recorder<'_>, map: impl Into<View<'v, u32>>, groups: usize) -> Result<Self> {
        let (given, gpu) = (map.into(), rec.gpu().clone());
        check_limit("groups of a vector", groups as u64, u64::from(u32::MAX) - 1)?;
        let (mut map, mut members) = (gpu.zeros(given.len())?, gpu.zeros(given.len())?);
        let (mut offsets, mut sorted) = (gpu.zeros(groups + 1)?, rec.scratch(given.len())?);
        rec.copy(given, map.view_mut())?;
        Sort::ascending().indices(rec, &map, &mut members)?;
        gather(rec, &map, &members, &mut sorted)?;
        let mut numbers = rec.scratch::<u32>(groups + 1)?;
        rec.fill(&mut numbers, 1)?;
        Scan::exclusive(Sum).record_in_place(rec, &mut numbers)?;
        lower_bound(rec, &sorted, &numbers, &mut offsets)?;
        Ok(Self { map, members, offsets })
    }

    /// Records setting each element of `coarse` to the sum of its group's elements of `fine`, in a fixed order.
    pub fn restrict<'v, T: Number>(
        &self,
        rec: &mut Recorder<'_>,
        fine: impl Into<View<'v, T>>,
        coarse: impl Into<ViewMut<'v, T>>,
    ) -> Result<()> {
        let (fine, coarse) = (fine.into(), coarse.into());
        self.check(fine.len(), coarse.len())?;
        let mut grouped = rec.scratch(fine.len())?;
        gather(rec, fine, &self.members, &mut grouped)?;
        reduce_segments(rec, &grouped, &self.offsets, coarse, Sum)
    }

    /// Records setting each element of `fine` to its group's element of `coarse`, or to zero if it has no group.
    pub fn prolong<'v, T: Number>(
        &self,
        rec: &mut Recorder<'_>,
        coarse: impl Into<View<'v, T>>,
        fine: impl Into<ViewMut<'v, T>>,
    ) -> Result<()> {
        let (coarse, fine) = (coarse.into(), fine.into());
        self.check(fine.len(), coarse.len())?;
        gather(rec, coarse, &self.map, fine)
    }

    fn check(&self, fine: usize, coarse: usize) -> Result<()> {
        check_length("the fine vector", fine, self.map.len())?;
        check_length("the coarse vector", coarse, self.offsets.len() - 1)
    }
}
