//! ELL: the same number of slots for every row. It is also the first part of HYB.

use super::{Bind, Layout, Request, Size, stored_columns};
use crate::gpu::{Kernel, Launch};
use crate::sparse::Format;
use crate::sparse::pattern::Pattern;
use crate::sparse::product::Schedule;
use crate::sparse::product::rows::{self, Rows, Teams};
use crate::{Array, Recorder, Result, View};

pub(in crate::sparse) static PRODUCT: Kernel = rows::kernel("sparse/product/ell", &rows::SMALL_BATCHES);

pub(in crate::sparse) struct Ell {
    height: usize,
    width: usize,
    columns: Array<u32>,
}

impl Ell {
    /// As wide as the longest row.
    pub(in crate::sparse) fn whole(rec: &mut Recorder<'_>, request: Request<'_>) -> Result<Self> {
        let (height, width) = (request.pattern.rows() as u64, request.pattern.profile.longest_row);
        let size = Size { format: Format::Ell, slots: height * width as u64, index_bytes: 4, allowance: 1 << 16 };
        request.check(size, || format!("the longest row has {width} entries"))?;
        Self::new(rec, request.pattern, width)
    }

    /// The first `width` entries of each row.
    pub(in crate::sparse) fn new(rec: &mut Recorder<'_>, pattern: &Pattern, width: usize) -> Result<Self> {
        let mut ell = Self { height: pattern.rows(), width, columns: pattern.gpu().zeros(0)? };
        ell.columns = stored_columns(rec, pattern, &ell, ell.slots())?;
        Ok(ell)
    }
}

impl Bind for Ell {
    fn name(&self) -> &'static str {
        "ell"
    }

    fn bind<'a, 'e>(&'a self, launch: Launch<'a, 'e>) -> Launch<'a, 'e> {
        launch.param("height", self.height as u32).param("width", self.width as u32).read("columns", &self.columns)
    }
}

impl Layout for Ell {
    fn slots(&self) -> usize {
        self.height.saturating_mul(self.width)
    }

    fn indices(&self) -> Vec<View<'_, u32>> {
        vec![self.columns.view()]
    }

    fn schedule(&self) -> Schedule<'_> {
        let teams = Teams::across_rows(self.width, self.height);
        Schedule::Rows(Rows { kernel: &PRODUCT, layout: self, teams, longest: self.width })
    }
}
