//! CSR, whose slots are the pattern's entries.

use super::Bind;
use crate::gpu::{Kernel, Launch};
use crate::sparse::pattern::Pattern;
use crate::sparse::product::Schedule;
use crate::sparse::product::rows::{self, Rows, Teams};
use crate::sparse::product::tiles::{RowSource, Tiles};
use crate::{Result, WgslType};

pub(in crate::sparse) static PRODUCT: Kernel = rows::kernel("sparse/product/csr", &rows::ONE_BATCH);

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
        match self.even_rows().filter(|_| !element.is_i32()) {
            Some(rows) => Ok(Schedule::Rows(rows)),
            None => self.tiles().map(Schedule::Tiles),
        }
    }

    pub(in crate::sparse) fn tiles(&self) -> Result<Tiles<'_>> {
        let (ends, has_empty_rows) = (self.row_ends()?, self.profile.has_empty_rows);
        Ok(Tiles {
            spans: &ends.spans,
            rows: RowSource::Ends(ends),
            columns: &self.columns,
            popular: None,
            has_empty_rows,
        })
    }
}
