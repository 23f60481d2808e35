//! The rows of a product that are too heavy to merge. They are computed in batches, each by one of two methods.

mod expansion;
mod marked;
mod sorted;

use std::ops::Range;

use expansion::Expansion;
use marked::Marks;
pub(super) use marked::long_row;
pub(in crate::sparse) use marked::{LIST, MARK, PIECES};
pub(in crate::sparse) use sorted::EXPAND;

use crate::gpu::Launch;
use crate::primitives::scatter;
use crate::sparse::csr::check_entries_fit;
use crate::sparse::layout::{Bind, store};
use crate::sparse::{Csr, Value};
use crate::{Array, Recorder, Result, View};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Method {
    Marked,
    Sorted,
}

/// The shares of a batch's rows add up to at most this, unless it has only one.
const WHOLE_BATCH: u64 = 1 << 31;

/// The share of a batch that `amount` takes, where it has room for `room`.
fn share(amount: usize, room: usize) -> u64 {
    (amount as u64 * WHOLE_BATCH).div_ceil(room as u64)
}

/// Each row's method, and its share of a batch.
fn plan<T: Value>(expansion: &Expansion<'_, T>) -> Vec<(Method, u64)> {
    let (marked, sorted) = (marked::shares(expansion.b), sorted::shares(expansion.b));
    let choose = |row| match marked(row) {
        Some(share) => (Method::Marked, share),
        None => (Method::Sorted, sorted(row)),
    };
    expansion.rows.iter().map(choose).collect()
}

/// Runs of rows that have one method and fit a batch.
fn batches(plan: &[(Method, u64)]) -> Vec<(Method, Range<usize>)> {
    let (mut batches, mut taken) = (Vec::<(Method, Range<usize>)>::new(), 0);
    for (row, &(method, share)) in plan.iter().enumerate() {
        match batches.last_mut().filter(|batch| batch.0 == method && taken + share <= WHOLE_BATCH) {
            Some((_, rows)) => (rows.end, taken) = (row + 1, taken + share),
            None => {
                batches.push((method, row..row + 1));
                taken = share;
            }
        }
    }
    batches
}

/// What a batch keeps until its rows have places in the result.
enum Batch<T> {
    /// Only the first batch keeps its marks, which bounds their memory. The others make theirs again.
    Marked(Option<Marks>),
    Sorted(Csr<T>),
}

/// Rows whose lengths are known.
pub(super) struct HeavyRows<'a, T> {
    /// Their numbers in the result.
    rows: Array<u32>,
    expansion: Expansion<'a, T>,
    batches: Vec<(Range<usize>, Batch<T>)>,
}

impl<'a, T: Value> HeavyRows<'a, T> {
    /// Writes the lengths of the listed rows of A B.
    pub(super) fn measure(
        rec: &mut Recorder<'_>,
        a: &Csr<T>,
        b: &'a Csr<T>,
        mut rows: Array<u32>,
        lengths: &mut Array<u32>,
    ) -> Result<Self> {
        let mut expansion = Expansion::new(rec, a, b, rows.view())?;
        let mut methods = plan(&expansion);
        // Rows of one method come together, so that there are few batches.
        if !methods.is_sorted_by_key(|&(method, _)| method) {
            let mut order = Vec::from_iter(0..rows.len() as u32);
            order.sort_by_key(|&row| methods[row as usize].0);
            rows = rec.gathered(rows.view(), a.gpu().upload(&order)?.view())?;
            expansion = Expansion::new(rec, a, b, rows.view())?;
            methods = plan(&expansion);
        }
        let (mut measured, mut held_entries) = (Vec::new(), 0);
        for (method, range) in batches(&methods) {
            let (offsets, batch) = match method {
                Method::Marked => {
                    let marks = Marks::new(rec, &expansion, &range)?;
                    (marks.offsets(rec)?, Batch::Marked(measured.is_empty().then_some(marks)))
                }
                Method::Sorted => {
                    let finished = sorted::multiply(rec, &expansion, &range)?;
                    held_entries += finished.entries();
                    check_entries_fit::<T>(rec.gpu(), held_entries)?;
                    (rec.copied(finished.offsets())?, Batch::Sorted(finished))
                }
            };
            let all = rec.sequence(0, range.len())?;
            let batch_lengths = rec.row_lengths(offsets.view(), all.view())?;
            scatter(rec, batch_lengths.slice(..range.len())?, rows.slice(range.clone())?, &mut *lengths)?;
            // The next batch can then reuse this one's memory.
            rec.flush()?;
            measured.push((range, batch));
        }
        Ok(Self { rows, expansion, batches: measured })
    }

    /// Puts the rows into the result. It submits work as it goes.
    pub(super) fn write(
        self,
        rec: &mut Recorder<'_>,
        offsets: &Array<u32>,
        columns: &mut Array<u32>,
        values: &mut Array<T>,
    ) -> Result<()> {
        for (range, batch) in self.batches {
            let places = ListedRows { offsets: offsets.view(), rows: self.rows.slice(range.clone())? };
            match batch {
                Batch::Marked(kept) => {
                    let marks = kept.map_or_else(|| Marks::new(rec, &self.expansion, &range), Ok)?;
                    marks.write(rec, &self.expansion, &places, columns, values)?;
                }
                Batch::Sorted(rows) => {
                    store(rec, &rows.pattern, &places, rows.column_indices(), columns.view_mut())?;
                    store(rec, &rows.pattern, &places, rows.values().cast(), values.view_mut().cast())?;
                }
            }
        }
        Ok(())
    }
}

/// Some rows of the result.
struct ListedRows<'a> {
    offsets: View<'a, u32>,
    rows: View<'a, u32>,
}

impl Bind for ListedRows<'_> {
    fn name(&self) -> &'static str {
        "listed_rows"
    }

    fn bind<'a, 'e>(&'a self, launch: Launch<'a, 'e>) -> Launch<'a, 'e> {
        launch.read("offsets", self.offsets).read("rows", self.rows)
    }
}
