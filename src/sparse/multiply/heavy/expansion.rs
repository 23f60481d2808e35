//! The list of all the products of some rows of A B, which is never held whole.

use std::ops::Range;

use crate::gpu::{Kernel, Launch};
use crate::primitives::{Scan, Sum};
use crate::sparse::{Csr, Value};
use crate::{Array, Recorder, Result, View};

pub(super) struct Expansion<'a, T> {
    /// Only the rows that are wanted.
    pub(super) a: Csr<T>,
    pub(super) b: &'a Csr<T>,
    pub(super) rows: Vec<Row>,
    /// The products before each entry of A, modulo 2³². One row has at most as many as B has entries.
    starts: Array<u32>,
}

/// What the host knows of a row's work.
pub(super) struct Row {
    /// Its entries in A.
    pub(super) entries: Range<u32>,
    pub(super) products: usize,
}

impl<'a, T: Value> Expansion<'a, T> {
    pub(super) fn new(rec: &mut Recorder<'_>, a: &Csr<T>, b: &'a Csr<T>, rows: View<'_, u32>) -> Result<Self> {
        let a = a.take_rows(rec, rows)?;
        let mut starts = rec.row_lengths(b.offsets(), a.column_indices())?;
        Scan::exclusive(Sum).record_in_place(rec, &mut starts)?;
        let (offsets, row_starts) = (rec.read(a.offsets())?, rec.gathered(starts.view(), a.offsets())?);
        let (row_starts, offsets) = (rec.wait_for(row_starts.view())?, offsets.wait()?);
        let row = |(entries, products): (&[u32], &[u32])| Row {
            entries: entries[0]..entries[1],
            products: products[1].wrapping_sub(products[0]) as usize,
        };
        Ok(Self { rows: offsets.windows(2).zip(row_starts.windows(2)).map(row).collect(), a, b, starts })
    }

    pub(super) fn products(&self, batch: &Range<usize>) -> usize {
        self.rows[batch.clone()].iter().map(|row| row.products).sum()
    }

    /// Begins a launch of a kernel that uses `sparse/multiply/products`.
    pub(super) fn launch<'l, 'e>(
        &'l self,
        rec: &'l mut Recorder<'e>,
        kernel: &'static Kernel,
        batch: &Range<usize>,
    ) -> Launch<'l, 'e> {
        (self.a.pattern.launch(rec, kernel))
            .param("first_row", batch.start as u32)
            .param("end_row", batch.end as u32)
            .read("starts", &self.starts)
            .read("b_offsets", self.b.offsets())
    }
}
