//! Steps on arrays of indices that the conversions and operations are made of.
//!
//! They return arrays of their own, not scratch, because the work around them waits to learn sizes.

use crate::gpu::Kernel;
use crate::primitives::run_length::SATURATING_SUM;
use crate::primitives::{Compact, Scan, Sort, Sum, gather, lower_bound, reduce, scatter};
use crate::{Array, Element, Recorder, Result, View};

pub(super) static SEQUENCE: Kernel = Kernel::new("sparse/index/sequence");
pub(super) static ENTRY_ROWS: Kernel = Kernel::new("sparse/index/entry_rows");
pub(super) static TALLY: Kernel = Kernel::new("sparse/index/tally");
pub(super) static BOUNDS: Kernel = Kernel::new("sparse/index/bounds");

/// The index of something that doesn't exist.
pub(crate) const NOWHERE: u32 = u32::MAX;

/// The sort for indices below `limit`. Sorting is a small share of any job here, so it takes the tiles that compile sooner.
pub(super) fn index_sort<'a>(limit: usize) -> Sort<'a> {
    Sort::up_to(limit.saturating_sub(1) as u32).in_small_tiles()
}

impl Recorder<'_> {
    /// `len` words that count up from `first`, and wrap.
    pub(crate) fn sequence(&mut self, first: u32, len: usize) -> Result<Array<u32>> {
        self.strided(first as usize, 1, len)
    }

    /// `len` words that go up from `first` in steps of `step`.
    pub(crate) fn strided(&mut self, first: usize, step: usize, len: usize) -> Result<Array<u32>> {
        let mut output = self.unwritten(len)?;
        let launch = self.launch(SEQUENCE.plain()).param("first", first as u32).param("step", step as u32);
        launch.write("output", &mut output).invocations(len)?;
        Ok(output)
    }

    /// For each index below `len`, its quotient by `divisor`, which is not 0.
    pub(crate) fn quotients(&mut self, len: usize, divisor: usize) -> Result<Array<u32>> {
        let starts = self.strided(0, divisor.min(len), len.div_ceil(divisor) + 1)?;
        self.entry_rows(starts.view(), len)
    }

    pub(crate) fn filled<T: Element>(&mut self, value: T, len: usize) -> Result<Array<T>> {
        let mut output = self.unwritten(len)?;
        self.fill(&mut output, value)?;
        Ok(output)
    }

    /// The value at each index, in a new array. An index out of range gives 0.
    pub(crate) fn gathered<T: Element>(&mut self, values: View<'_, T>, indices: View<'_, u32>) -> Result<Array<T>> {
        let mut output = self.unwritten(indices.len())?;
        gather(self, values, indices, &mut output)?;
        Ok(output)
    }

    /// For each needle, how many of the sorted words are less.
    pub(super) fn ranks(&mut self, sorted: View<'_, u32>, needles: View<'_, u32>) -> Result<Array<u32>> {
        let mut output = self.unwritten(needles.len())?;
        lower_bound(self, sorted, needles, &mut output)?;
        Ok(output)
    }

    /// The order that sorts keys below `limit`, and keeps ties as they are.
    pub(super) fn order_of(&mut self, keys: View<'_, u32>, limit: usize) -> Result<Array<u32>> {
        let mut order = self.unwritten(keys.len())?;
        index_sort(limit).indices(self, keys, &mut order)?;
        Ok(order)
    }

    /// For each index below `len`, its place in `list`, or [`NOWHERE`].
    pub(crate) fn inverse(&mut self, list: View<'_, u32>, len: usize) -> Result<Array<u32>> {
        let (places, mut output) = (self.sequence(0, list.len())?, self.filled(NOWHERE, len)?);
        scatter(self, &places, list, &mut output)?;
        Ok(output)
    }

    /// The offsets of `rows` rows, given the row of each entry in ascending order.
    pub(super) fn offsets_of(&mut self, entry_rows: View<'_, u32>, rows: usize) -> Result<Array<u32>> {
        let all = self.sequence(0, rows + 1)?;
        self.ranks(entry_rows, all.view())
    }

    /// The row of each entry, given the offsets.
    pub(crate) fn entry_rows(&mut self, offsets: View<'_, u32>, entries: usize) -> Result<Array<u32>> {
        let mut rows = self.unwritten(entries)?;
        self.launch(ENTRY_ROWS.plain()).read("a_offsets", offsets).write("rows", &mut rows).invocations(entries)?;
        Ok(rows)
    }

    /// How often each index below `len` occurs.
    pub(crate) fn tally(&mut self, indices: View<'_, u32>, len: usize) -> Result<Array<u32>> {
        let mut counts = self.filled(0, len)?;
        self.launch(TALLY.plain()).read("indices", indices).write("counts", &mut counts).invocations(indices.len())?;
        Ok(counts)
    }

    /// Waits for a sum that fits in a word.
    pub(crate) async fn total(&mut self, counts: View<'_, u32>) -> Result<usize> {
        let mut total = self.scratch(1)?;
        reduce(self, counts, &mut total, Sum)?;
        Ok(self.wait_for_async(total.view()).await?[0] as usize)
    }

    /// Turns lengths and one spare word into offsets, and waits for the last, which is their sum or at most `u32::MAX`.
    pub(super) async fn lengths_to_offsets(&mut self, lengths: &mut Array<u32>) -> Result<usize> {
        Scan::exclusive(SATURATING_SUM).record_in_place(self, &mut *lengths)?;
        Ok(self.wait_for_async(lengths.slice(lengths.len() - 1..)?).await?[0] as usize)
    }

    /// The indices of the flags that are not 0, counted from `first`. It waits.
    pub(crate) async fn flagged(&mut self, flags: View<'_, u32>, first: u32) -> Result<Array<u32>> {
        let (all, mut kept) = (self.sequence(first, flags.len())?, self.unwritten(flags.len())?);
        let mut count = self.scratch(1)?;
        Compact::flagged(flags).record(self, &all, &mut kept, &mut count)?;
        let count = self.wait_for_async(count.view()).await?[0] as usize;
        self.copied(kept.slice(..count)?)
    }

    /// Waits for the least index that `check` reports, which launches a kernel that uses `sparse/index/fault`.
    pub(crate) async fn first_fault(
        &mut self,
        check: impl FnOnce(&mut Self, &mut Array<u32>) -> Result<()>,
    ) -> Result<Option<usize>> {
        let mut fault = self.filled(NOWHERE, 1)?;
        check(self, &mut fault)?;
        let index = self.wait_for_async(fault.view()).await?[0];
        Ok((index != NOWHERE).then_some(index as usize))
    }

    /// Waits for the place and the value of the first index that is not below `limit`, or that breaks an ascent.
    pub(super) async fn first_misfit(
        &mut self,
        indices: View<'_, u32>,
        limit: usize,
        ascending: bool,
    ) -> Result<Option<(usize, u32)>> {
        let place = self
            .first_fault(|rec, fault| {
                let launch = rec.launch(BOUNDS.plain()).param("limit", limit as u32);
                launch
                    .flag("ascending", ascending)
                    .read("indices", indices)
                    .write("fault", fault)
                    .invocations(indices.len())
            })
            .await?;
        let Some(place) = place else { return Ok(None) };
        Ok(Some((place, self.wait_for_async(indices.element(place)).await?[0])))
    }
}
