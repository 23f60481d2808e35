//! Products that give each workgroup the same number of entries, however the rows fall.

use super::popular::PopularColumns;
use super::rows::Teams;
use super::{Operands, Values, is_storable};
use crate::gpu::{Kernel, Launch, Tunable};
use crate::primitives::{Scan, Sum, gather};
use crate::scalar::VALUES;
use crate::sparse::Value;
use crate::sparse::pattern::Pattern;
use crate::{Array, Recorder, Result, View, ViewMut, dense};

/// Each invocation has four entries.
static WORKGROUP: Tunable = Tunable::new("TILE_WORKGROUP", 256, 128);

/// The invocations that add up a row's carries.
const CARRY_TEAM: usize = 8;

const fn kernel(path: &'static str) -> Kernel {
    Kernel::new(path).types(&[VALUES]).workgroup(&WORKGROUP).only(is_storable)
}

pub(in crate::sparse) static COO: Kernel =
    kernel("sparse/product/coo").choices(&[("stored", &["full", "single", "half"])]);
pub(in crate::sparse) static CSR: Kernel =
    kernel("sparse/product/csr_uneven").choices(&[("stored", &["full", "single", "half", "ones"])]);
pub(in crate::sparse) static CARRIES: Kernel = Kernel::new("sparse/product/carries").types(&[VALUES]);
pub(in crate::sparse) static MARK_ROWS: Kernel = Kernel::new("sparse/product/mark_rows");
pub(in crate::sparse) static LIST_ROWS: Kernel = Kernel::new("sparse/product/list_rows");

/// For each tile, the row that ends in it after running over earlier tiles, and how many those are.
pub(in crate::sparse) struct Spans(Array<u32>);

impl Spans {
    pub(in crate::sparse) fn new(rec: &mut Recorder<'_>, offsets: View<'_, u32>, entries: usize) -> Result<Self> {
        Self::with_ends(rec, offsets, entries, None, None)
    }

    fn with_ends(
        rec: &mut Recorder<'_>,
        offsets: View<'_, u32>,
        entries: usize,
        ends: Option<ViewMut<'_, u32>>,
        counts: Option<ViewMut<'_, u32>>,
    ) -> Result<Self> {
        let tile = 4 * rec.gpu().tuned(&WORKGROUP);
        let mut spans = rec.gpu().zeros(2 * entries.div_ceil(tile))?;
        let launch = rec.launch(MARK_ROWS.plain()).param("tile_entries", tile as u32).read("a_offsets", offsets);
        let launch = launch.write("spans", &mut spans).write_some("ends", ends).write_some("counts", counts);
        launch.invocations(offsets.len() - 1)?;
        Ok(Self(spans))
    }
}

/// The tables by which a tile finds the rows of compressed rows. See `csr_uneven.wgsl`.
pub(in crate::sparse) struct RowEnds {
    pub(in crate::sparse) spans: Spans,
    ends: Array<u32>,
    ranks: Array<u32>,
    filled_rows: Array<u32>,
}

impl RowEnds {
    pub(in crate::sparse) fn new(rec: &mut Recorder<'_>, pattern: &Pattern) -> Result<Self> {
        let (gpu, offsets, words) = (pattern.gpu(), pattern.offsets.view(), pattern.entries().div_ceil(32));
        let (mut ends, mut ranks) = (gpu.zeros(words)?, gpu.zeros(words)?);
        let spans = Spans::with_ends(rec, offsets, pattern.entries(), Some(ends.view_mut()), Some(ranks.view_mut()))?;
        Scan::exclusive(Sum).record_in_place(rec, &mut ranks)?;
        let mut filled_rows = gpu.zeros(pattern.rows().min(pattern.entries()))?;
        let launch = rec.launch(LIST_ROWS.plain()).read("a_offsets", offsets).read("ends", &ends).read("ranks", &ranks);
        launch.write("filled_rows", &mut filled_rows).invocations(pattern.rows())?;
        Ok(Self { spans, ends, ranks, filled_rows })
    }
}

/// Where the rows of the entries come from.
pub(in crate::sparse) enum RowSource<'a> {
    Listed(&'a Array<u32>),
    Ends(&'a RowEnds),
}

/// A product by tiles.
pub(in crate::sparse) struct Tiles<'a> {
    pub(in crate::sparse) spans: &'a Spans,
    pub(in crate::sparse) rows: RowSource<'a>,
    pub(in crate::sparse) columns: &'a Array<u32>,
    pub(in crate::sparse) popular: Option<&'a PopularColumns>,
    pub(in crate::sparse) has_empty_rows: bool,
}

impl Tiles<'_> {
    /// Begins the launch, with the matrix bound.
    fn launch<'a, 'e, T: Value>(&'a self, rec: &'a mut Recorder<'e>, values: Values<'a, T>) -> Launch<'a, 'e> {
        let columns = self.popular.map_or(self.columns, |popular| &popular.renumbered).view();
        match self.rows {
            RowSource::Ends(RowEnds { ends, ranks, filled_rows, .. }) => {
                let launch =
                    values.bind(rec.launch(CSR.of::<T>().with("stored", values.name()))).read("columns", columns);
                launch.read("ends", ends).read("ranks", ranks).read("filled_rows", filled_rows)
            }
            RowSource::Listed(rows) => {
                let launch =
                    rec.launch(COO.of::<T>().with("stored", values.name())).param("entries", rows.len() as u32);
                let launch = launch.read("rows", rows.view().whole_packs()).read("columns", columns.whole_packs());
                match values {
                    Values::Full(values) => launch.read("values", values.whole_packs()),
                    narrow => narrow.bind(launch),
                }
            }
        }
    }

    pub(super) fn multiply<T: Value>(
        &self,
        rec: &mut Recorder<'_>,
        values: Values<'_, T>,
        Operands { alpha, x, mut beta, mut y }: Operands<'_, T>,
    ) -> Result<()> {
        // Tiles reach only the rows that have entries.
        if self.has_empty_rows && beta != T::ONE {
            dense::scale(rec, beta, &mut y)?;
            beta = if beta == T::ZERO { beta } else { T::ONE };
        }
        let mut reordered = None;
        if let Some(PopularColumns { order, .. }) = self.popular {
            let scratch = reordered.insert(rec.scratch(order.len())?);
            gather(rec, x, order, scratch)?;
        }
        let x = reordered.as_ref().map_or(x, Array::view);

        let tiles = self.spans.0.len() / 2;
        let mut carries = rec.scratch::<T>(tiles)?;
        let launch = Operands { alpha, x, beta, y: y.view_mut() }.bind(self.launch(rec, values));
        launch.write("carries", &mut carries).workgroups(tiles)?;
        if tiles <= 1 {
            return Ok(());
        }
        let teams = Teams::sharing(CARRY_TEAM, 1);
        let launch = teams.bind(rec.launch(CARRIES.of::<T>())).param("alpha", alpha).read("spans", &self.spans.0);
        launch.read("carries", &carries).write("y", y).workgroups(teams.groups(tiles))
    }
}
