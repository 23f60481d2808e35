//! Matrices made of some of another's entries, rows or columns.

use std::ops::RangeBounds;

use super::pattern::Pattern;
use super::{Assembly, Csr, Region, Value};
use crate::error::check_length;
use crate::gpu::{Kernel, block_on, resolve};
use crate::{Array, Error, Recorder, Result, View};

pub(super) static FLAG_REGION: Kernel = Kernel::new("sparse/edit/flag_region");
pub(super) static FLAG_PRESENT: Kernel = Kernel::new("sparse/edit/flag_present");
pub(super) static REPEATS: Kernel = Kernel::new("sparse/edit/repeats");
pub(super) static ROW_LENGTHS: Kernel = Kernel::new("sparse/index/row_lengths");
pub(super) static ROW_SOURCES: Kernel = Kernel::new("sparse/index/row_sources");

impl Recorder<'_> {
    /// The length of each listed row, and a spare word.
    pub(super) fn row_lengths(&mut self, offsets: View<'_, u32>, rows: View<'_, u32>) -> Result<Array<u32>> {
        let mut lengths = self.unwritten(rows.len() + 1)?;
        let launch = self.launch(ROW_LENGTHS.plain()).read("a_offsets", offsets).read("rows", rows);
        launch.write("lengths", &mut lengths).invocations(rows.len())?;
        Ok(lengths)
    }
}

impl Pattern {
    /// The listed rows.
    pub(super) fn take_rows(&self, rec: &mut Recorder<'_>, rows: View<'_, u32>) -> Result<Taken> {
        let mut offsets = rec.row_lengths(self.offsets.view(), rows)?;
        let entries = block_on(rec.lengths_to_offsets(&mut offsets))?;
        let mut sources = rec.unwritten(entries)?;
        let launch = rec.launch(ROW_SOURCES.plain()).read("a_offsets", &self.offsets).read("taken_offsets", &offsets);
        launch.read("rows", rows).write("sources", &mut sources).invocations(entries)?;
        Ok(Taken { offsets, columns: rec.gathered(self.columns.view(), sources.view())?, sources })
    }
}

/// Scratch with a flag for each index that is not `NOWHERE`.
fn flag_present(rec: &mut Recorder<'_>, indices: &Array<u32>) -> Result<Array<u32>> {
    let mut flags = rec.scratch(indices.len())?;
    rec.launch(FLAG_PRESENT.plain()).read("indices", indices).write("flags", &mut flags).invocations(indices.len())?;
    Ok(flags)
}

/// Compressed rows, and the entry of another matrix that each entry is.
pub(super) struct Taken {
    pub(super) offsets: Array<u32>,
    pub(super) columns: Array<u32>,
    pub(super) sources: Array<u32>,
}

impl Taken {
    /// The flagged entries of compressed rows.
    fn flagged(
        rec: &mut Recorder<'_>,
        offsets: &Array<u32>,
        columns: &Array<u32>,
        flags: View<'_, u32>,
    ) -> Result<Self> {
        let sources = block_on(rec.flagged(flags, 0))?;
        let (offsets, columns) =
            (rec.ranks(sources.view(), offsets.view())?, rec.gathered(columns.view(), sources.view())?);
        Ok(Self { offsets, columns, sources })
    }

    /// Gives each column its place in a list, and drops the entries of those that have none.
    fn renumbered(self, rec: &mut Recorder<'_>, places: &Array<u32>) -> Result<Self> {
        let columns = rec.gathered(places.view(), self.columns.view())?;
        let flags = flag_present(rec, &columns)?;
        let kept = Self::flagged(rec, &self.offsets, &columns, flags.view())?;
        Ok(Self { sources: rec.gathered(self.sources.view(), kept.sources.view())?, ..kept })
    }

    /// The matrix, if the columns still ascend.
    fn matrix<T: Value>(self, rec: &mut Recorder<'_>, width: usize, values: View<'_, T>) -> Result<Csr<T>> {
        let values = rec.gathered(values, self.sources.view())?;
        Ok(Csr { pattern: block_on(Pattern::measured(rec, width, self.offsets, self.columns))?, values })
    }
}

impl<T: Value> Csr<T> {
    /// The entries in a region, such as a triangle, in a matrix of the same shape.
    pub fn region(&self, region: Region) -> Result<Self> {
        let mut rec = self.gpu().record();
        let mut flags = rec.scratch(self.entries())?;
        let launch = self.pattern.launch(&mut rec, &FLAG_REGION).param("region", region.bits());
        launch.write("flags", &mut flags).invocations(self.entries())?;
        self.keep(&mut rec, flags.view())
    }

    /// The entries whose flag is not 0, in a matrix of the same shape. There is a flag for each entry.
    pub fn filter<'v>(&self, flags: impl Into<View<'v, u32>>) -> Result<Self> {
        let flags = flags.into();
        check_length("the array of flags", flags.len(), self.entries())?;
        self.keep(&mut self.gpu().record(), flags)
    }

    /// The block in these ranges of rows and columns.
    ///
    /// ```
    /// use lanework::sparse::{Csr, Stencil};
    ///
    /// let gpu = lanework::Gpu::open()?;
    /// let a = Csr::new(&gpu, &Stencil::Poisson2d.triplets::<f32>(2)?)?;
    /// assert_eq!(a.submatrix(..2, 1..)?.values().to_vec()?, [-1.0, -1.0, 4.0, -1.0]);
    /// # Ok::<(), lanework::Error>(())
    /// ```
    pub fn submatrix(&self, rows: impl RangeBounds<usize>, columns: impl RangeBounds<usize>) -> Result<Self> {
        let (rows, columns) = (resolve(rows, self.rows(), "rows")?, resolve(columns, self.columns(), "columns")?);
        let rec = &mut self.gpu().record();
        let (rows, list) =
            (rec.sequence(rows.start as u32, rows.len())?, rec.sequence(columns.start as u32, columns.len())?);
        let places = rec.inverse(list.view(), self.columns())?;
        self.pattern.take_rows(rec, rows.view())?.renumbered(rec, &places)?.matrix(rec, columns.len(), self.values())
    }

    /// The matrix whose entry (i, j) is entry (`rows[i]`, `columns[j]`) of this one.
    ///
    /// The lists may be in any order. A row may be listed more than once, but a column may not.
    pub fn select<'v>(&self, rows: impl Into<View<'v, u32>>, columns: impl Into<View<'v, u32>>) -> Result<Self> {
        let (rows, columns, rec) = (rows.into(), columns.into(), &mut self.gpu().record());
        for (list, limit, axis) in [(rows, self.rows(), "row"), (columns, self.columns(), "column")] {
            if let Some((_, index)) = block_on(rec.first_misfit(list, limit, false))? {
                self.check_inside(axis, index as usize, limit)?;
            }
        }
        let places = rec.inverse(columns, self.columns())?;
        let repeated = block_on(rec.first_fault(|rec, fault| {
            let launch = rec.launch(REPEATS.plain()).read("list", columns).read("places", &places);
            launch.write("fault", fault).invocations(columns.len())
        }))?;
        if let Some(column) = repeated {
            return Err(Error::invalid(format!("column {column}, counting from 0, is listed twice")));
        }
        let taken = self.pattern.take_rows(rec, rows)?.renumbered(rec, &places)?;
        let values = rec.gathered(self.values(), taken.sources.view())?;
        let entry_rows = rec.entry_rows(taken.offsets.view(), values.len())?;
        block_on(Assembly::sort(rec, (rows.len(), columns.len()), entry_rows.view(), taken.columns.view()))?
            .matrix(&values)
    }

    /// P A Pᵀ for a square matrix: its entry (i, j) is entry (`order[i]`, `order[j]`) of this one.
    ///
    /// [`gather`](crate::primitives::gather) puts a vector into the same order, and
    /// [`scatter`](crate::primitives::scatter) puts it back.
    pub fn permute<'v>(&self, order: impl Into<View<'v, u32>>) -> Result<Self> {
        let order = order.into();
        self.pattern.check_square("a symmetric permutation")?;
        check_length("the permutation", order.len(), self.rows())?;
        self.select(order, order)
    }

    /// The matrix with a 1 in each row, at the listed column. A row with `NOWHERE` is empty.
    pub(crate) fn indicator(rec: &mut Recorder<'_>, columns: &Array<u32>, width: usize) -> Result<Self> {
        let (offsets, flags) = (rec.sequence(0, columns.len() + 1)?, flag_present(rec, columns)?);
        let Taken { offsets, columns, .. } = Taken::flagged(rec, &offsets, columns, flags.view())?;
        let values = rec.filled(T::ONE, columns.len())?;
        Ok(Self { pattern: block_on(Pattern::measured(rec, width, offsets, columns))?, values })
    }

    /// The same entries in other columns, which ascend in each row too. Those with `NOWHERE` are dropped.
    pub(crate) fn moved(&self, rec: &mut Recorder<'_>, columns: &Array<u32>, width: usize) -> Result<Self> {
        let flags = flag_present(rec, columns)?;
        Taken::flagged(rec, &self.pattern.offsets, columns, flags.view())?.matrix(rec, width, self.values())
    }

    pub(crate) fn keep(&self, rec: &mut Recorder<'_>, flags: View<'_, u32>) -> Result<Self> {
        Taken::flagged(rec, &self.pattern.offsets, &self.pattern.columns, flags)?.matrix(
            rec,
            self.columns(),
            self.values(),
        )
    }

    /// The listed rows, which are inside the matrix.
    pub(crate) fn take_rows(&self, rec: &mut Recorder<'_>, rows: View<'_, u32>) -> Result<Self> {
        self.pattern.take_rows(rec, rows)?.matrix(rec, self.columns(), self.values())
    }
}
