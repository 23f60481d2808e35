//! COO, for a whole matrix or for what overhangs the widths of HYB and sliced ELL.

use super::{Bind, Layout, stored_columns};
use crate::gpu::{Kernel, Launch};
use crate::sparse::pattern::Pattern;
use crate::sparse::product::Schedule;
use crate::sparse::product::popular::PopularColumns;
use crate::sparse::product::tiles::{RowSource, Spans, Tiles};
use crate::{Array, Recorder, Result, View};

pub(in crate::sparse) static OVERHANG: Kernel = Kernel::new("sparse/convert/overhang");

pub(in crate::sparse) struct Coo {
    rows: Array<u32>,
    columns: Array<u32>,
    spans: Spans,
    popular: Option<PopularColumns>,
    has_empty_rows: bool,
}

impl Coo {
    pub(in crate::sparse) async fn whole(rec: &mut Recorder<'_>, pattern: &Pattern) -> Result<Self> {
        let mut coo = Self::without_columns(rec, pattern.offsets.view(), pattern.entries())?;
        (coo.columns, coo.has_empty_rows) = (rec.copied(pattern.columns.view())?, pattern.profile.has_empty_rows);
        coo.popular = PopularColumns::find(rec, pattern, &coo.columns).await?;
        Ok(coo)
    }

    /// The entries of each row past its width, if there are any. A width holds for `rows_per_width` rows.
    pub(in crate::sparse) async fn overhang(
        rec: &mut Recorder<'_>,
        pattern: &Pattern,
        widths: View<'_, u32>,
        rows_per_width: usize,
    ) -> Result<Option<Self>> {
        let gpu = pattern.gpu();
        let mut offsets = gpu.zeros(pattern.rows() + 1)?;
        let launch = rec.launch(OVERHANG.plain()).param("rows_per_width", rows_per_width as u32).read("widths", widths);
        launch.read("a_offsets", &pattern.offsets).write("lengths", &mut offsets).invocations(pattern.rows())?;
        let entries = rec.lengths_to_offsets(&mut offsets).await?;
        if entries == 0 {
            return Ok(None);
        }
        let mut coo = Self::without_columns(rec, offsets.view(), entries)?;
        coo.columns = stored_columns(rec, pattern, &coo, entries)?;
        coo.popular = PopularColumns::find(rec, pattern, &coo.columns).await?;
        Ok(Some(coo))
    }

    fn without_columns(rec: &mut Recorder<'_>, offsets: View<'_, u32>, entries: usize) -> Result<Self> {
        let (rows, spans) = (rec.entry_rows(offsets, entries)?, Spans::new(rec, offsets, entries)?);
        Ok(Self { rows, columns: rec.gpu().zeros(0)?, spans, popular: None, has_empty_rows: true })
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
        let mut indices = vec![self.rows.view(), self.columns.view()];
        if let Some(popular) = &self.popular {
            indices.extend(popular.indices());
        }
        indices
    }

    fn schedule(&self) -> Schedule<'_> {
        let Self { rows, columns, spans, popular, has_empty_rows } = self;
        let rows = RowSource::Listed(rows);
        Schedule::Tiles(Tiles { spans, rows, columns, popular: popular.as_ref(), has_empty_rows: *has_empty_rows })
    }
}
