//! COO, for a whole matrix or for what overhangs the widths of HYB and sliced ELL.

use super::{Bind, Layout, stored_columns};
use crate::gpu::{Kernel, Launch};
use crate::sparse::pattern::Pattern;
use crate::sparse::product::Schedule;
use crate::sparse::product::tiles::{RowSource, Spans, Tiles};
use crate::{Array, Recorder, Result, View};

pub(in crate::sparse) static OVERHANG: Kernel = Kernel::new("sparse/convert/overhang");

pub(in crate::sparse) struct Coo {
    rows: Array<u32>,
    columns: Array<u32>,
    spans: Spans,
    has_empty_rows: bool,
}

impl Coo {
    pub(in crate::sparse) fn whole(rec: &mut Recorder<'_>, pattern: &Pattern) -> Result<Self> {
        let columns = rec.copied(pattern.columns.view())?;
        Self::with_offsets(rec, pattern.offsets.view(), pattern.entries(), columns, pattern.profile.has_empty_rows)
    }

    /// The entries of each row past its width, if there are any. A width holds for `rows_per_width` rows.
    pub(in crate::sparse) fn overhang(
        rec: &mut Recorder<'_>,
        pattern: &Pattern,
        widths: View<'_, u32>,
        rows_per_width: usize,
    ) -> Result<Option<Self>> {
        let gpu = pattern.gpu();
        let mut offsets = gpu.zeros(pattern.rows() + 1)?;
        let launch = rec.launch(OVERHANG.plain()).param("rows_per_width", rows_per_width as u32).read("widths", widths);
        launch.read("a_offsets", &pattern.offsets).write("lengths", &mut offsets).invocations(pattern.rows())?;
        let entries = rec.lengths_to_offsets(&mut offsets)?;
        if entries == 0 {
            return Ok(None);
        }
        let mut coo = Self::with_offsets(rec, offsets.view(), entries, gpu.zeros(0)?, true)?;
        coo.columns = stored_columns(rec, pattern, &coo, entries)?;
        Ok(Some(coo))
    }

    fn with_offsets(
        rec: &mut Recorder<'_>,
        offsets: View<'_, u32>,
        entries: usize,
        columns: Array<u32>,
        has_empty_rows: bool,
    ) -> Result<Self> {
        Ok(Self {
            rows: rec.entry_rows(offsets, entries)?,
            columns,
            spans: Spans::new(rec, offsets, entries)?,
            has_empty_rows,
        })
    }
}

impl Bind for Coo {
    fn name(&self) -> &'static str {
        "coo"
    }

    fn bind<'a, 'e>(&'a self, launch: Launch<'a, 'e>) -> Launch<'a, 'e> {
        launch.read("rows", &self.rows).read("columns", &self.columns)
    }
}

impl Layout for Coo {
    fn slots(&self) -> usize {
        self.rows.len()
    }

    fn indices(&self) -> Vec<View<'_, u32>> {
        vec![self.rows.view(), self.columns.view()]
    }

    fn schedule(&self) -> Schedule<'_> {
        let Self { rows, columns, spans, has_empty_rows } = self;
        let rows = RowSource::Listed(rows);
        Schedule::Tiles(Tiles { spans, rows, columns, x_order: None, has_empty_rows: *has_empty_rows })
    }
}
