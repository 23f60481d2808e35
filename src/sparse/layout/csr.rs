//! CSR, whose slots are the pattern's entries.

use super::Bind;
use crate::gpu::{Kernel, Launch, Tunable};
use crate::sparse::pattern::Pattern;
use crate::sparse::product::Schedule;
use crate::sparse::product::rows::{self, Rows, Teams};
use crate::sparse::product::tiles::{RowSource, Tiles};
use crate::sparse::value::is_integer;
use crate::{Array, Recorder, Result, WgslType};

pub(in crate::sparse) static PRODUCT: Kernel = rows::kernel("sparse/product/csr");
pub(in crate::sparse) static TALLY: Kernel = Kernel::new("sparse/index/tally");

/// A shorter x fits a multiprocessor's cache well enough as it is.
static FEWEST_COLUMNS: Tunable = Tunable::new("POPULAR_FEWEST_COLUMNS", 1 << 17, 1 << 17);

impl Bind for Pattern {
    fn name(&self) -> &'static str {
        "csr"
    }

    fn bind<'a, 'e>(&'a self, launch: Launch<'a, 'e>) -> Launch<'a, 'e> {
        self.bind(launch, "a")
    }
}

impl Pattern {
    /// The product with a team for each row, if that suits the rows.
    pub(in crate::sparse) fn even_rows(&self) -> Option<Rows<'_>> {
        let teams = Teams::along_rows(self.gpu(), self.mean_row());
        self.has_even_rows().then_some(Rows {
            kernel: &PRODUCT,
            layout: self,
            teams,
            longest: self.profile.longest_row,
        })
    }

    pub(in crate::sparse) fn schedule(&self, element: WgslType) -> Result<Schedule<'_>> {
        match self.even_rows().filter(|_| !is_integer(element)) {
            Some(rows) => Ok(Schedule::Rows(rows)),
            None => self.tiles().map(Schedule::Tiles),
        }
    }

    fn tiles(&self) -> Result<Tiles<'_>> {
        let (ends, has_empty_rows) = (self.row_ends()?, self.profile.has_empty_rows);
        Ok(Tiles {
            spans: &ends.spans,
            rows: RowSource::Ends(ends),
            columns: &self.columns,
            x_order: None,
            has_empty_rows,
        })
    }
}

/// The columns of a power-law matrix, renumbered by how many entries each has.
///
/// A product first gathers x into that order. The elements that most entries want then share cache lines.
pub(in crate::sparse) struct PopularColumns {
    /// The columns that have entries.
    order: Array<u32>,
    renumbered: Array<u32>,
}

impl PopularColumns {
    /// It is `None` unless the rows are uneven and a sixteenth of the columns has half of the entries.
    pub(in crate::sparse) fn find(rec: &mut Recorder<'_>, pattern: &Pattern) -> Result<Option<Self>> {
        let (gpu, width, entries) = (pattern.gpu(), pattern.width, pattern.entries());
        if pattern.has_even_rows() || width.min(entries) < gpu.tuned(&FEWEST_COLUMNS) {
            return Ok(None);
        }
        let mut counts = gpu.zeros(width)?;
        rec.launch(TALLY.plain())
            .read("indices", &pattern.columns)
            .write("counts", &mut counts)
            .invocations(entries)?;
        let order = rec.order_of(counts.view(), pattern.rows() + 1)?;
        let (counts, one) = (rec.gathered(counts.view(), order.view())?, rec.filled(1, 1)?);
        if 2 * rec.total(counts.slice(width - width / 16..)?)? < entries {
            return Ok(None);
        }
        let unused = rec.ranks(counts.view(), one.view())?;
        let unused = rec.wait_for(unused.view())?[0] as usize;
        let order = rec.copied(order.slice(unused..)?)?;
        let numbers = rec.inverse(order.view(), width)?;
        Ok(Some(Self { renumbered: rec.gathered(numbers.view(), pattern.columns.view())?, order }))
    }

    pub(in crate::sparse) fn schedule<'a>(&'a self, pattern: &'a Pattern) -> Result<Schedule<'a>> {
        Ok(Schedule::Tiles(Tiles { columns: &self.renumbered, x_order: Some(&self.order), ..pattern.tiles()? }))
    }

    pub(in crate::sparse) fn bytes(&self) -> usize {
        4 * (self.order.len() + self.renumbered.len())
    }
}
