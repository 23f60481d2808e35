//! MCSR: the diagonal first, and then the other entries in compressed rows.

use super::{Bind, Layout, stored_columns};
use crate::gpu::{Kernel, Launch};
use crate::sparse::pattern::Pattern;
use crate::sparse::product::Schedule;
use crate::sparse::product::rows::{self, Rows, Teams};
use crate::{Array, Error, Recorder, Result, View, dense};

pub(in crate::sparse) static PRODUCT: Kernel = rows::kernel("sparse/product/mcsr", &rows::ONE_BATCH);

pub(in crate::sparse) struct Mcsr {
    offsets: Array<u32>,
    columns: Array<u32>,
    teams: Teams,
    longest: usize,
}

impl Mcsr {
    pub(in crate::sparse) fn new(rec: &mut Recorder<'_>, pattern: &Pattern) -> Result<Self> {
        let (gpu, size, width) = (pattern.gpu(), pattern.rows(), pattern.width);
        let refuse =
            |cause: String| Err(Error::FormatRefused { message: format!("mcsr needs {cause}; use auto or csr") });
        if size != width {
            return refuse(format!("a square matrix, but this one is {size} x {width}"));
        }
        if let Some(row) = pattern.profile.gap_in_diagonal {
            return refuse(format!("every diagonal entry to be stored, but row {row} (counting from 0) has none"));
        }
        // offsets[i] = csr_offsets[i] − (i − size), in words that wrap.
        let mut offsets = rec.sequence((size as u32).wrapping_neg(), size + 1)?;
        dense::xpay(rec, &pattern.offsets, 1u32.wrapping_neg(), &mut offsets)?;
        let teams = Teams::along_rows(gpu, pattern.mean_row());
        let mut mcsr = Self { offsets, columns: gpu.zeros(0)?, teams, longest: pattern.profile.longest_row };
        mcsr.columns = stored_columns(rec, pattern, &mcsr, pattern.entries())?;
        Ok(mcsr)
    }
}

impl Bind for Mcsr {
    fn name(&self) -> &'static str {
        "mcsr"
    }

    fn bind<'a, 'e>(&'a self, launch: Launch<'a, 'e>) -> Launch<'a, 'e> {
        launch.read("rest_offsets", &self.offsets).read("columns", &self.columns)
    }
}

impl Layout for Mcsr {
    fn slots(&self) -> usize {
        self.columns.len()
    }

    fn indices(&self) -> Vec<View<'_, u32>> {
        vec![self.offsets.view(), self.columns.view()]
    }

    fn schedule(&self) -> Schedule<'_> {
        Schedule::Rows(Rows { kernel: &PRODUCT, layout: self, teams: self.teams, longest: self.longest })
    }
}
