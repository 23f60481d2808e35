//! Renumbering the columns of a power-law matrix, so that its product finds more of x in the cache.

use crate::gpu::Tunable;
use crate::sparse::pattern::Pattern;
use crate::{Array, Recorder, Result, View};

/// A shorter x fits a multiprocessor's cache well enough as it is.
static FEWEST_COLUMNS: Tunable = Tunable::new("POPULAR_FEWEST_COLUMNS", 1 << 17, 1 << 17);

/// The columns of a power-law matrix, renumbered by how many entries each has.
///
/// A product first gathers x into that order. The elements that most entries want then share cache lines.
pub(in crate::sparse) struct PopularColumns {
    /// The columns that have entries.
    pub(super) order: Array<u32>,
    pub(super) renumbered: Array<u32>,
}

impl PopularColumns {
    /// Renumbers the `columns` of some of a pattern's entries. It gives `None` unless the rows are uneven and a sixteenth
    /// of the columns has half of those entries.
    pub(in crate::sparse) async fn find(
        rec: &mut Recorder<'_>,
        pattern: &Pattern,
        columns: &Array<u32>,
    ) -> Result<Option<Self>> {
        let (gpu, width, entries) = (pattern.gpu(), pattern.width, columns.len());
        if pattern.has_even_rows() || width.min(entries) < gpu.tuned(&FEWEST_COLUMNS) {
            return Ok(None);
        }
        let counts = rec.tally(columns.view(), width)?;
        let order = rec.order_of(counts.view(), pattern.rows() + 1)?;
        let (counts, one) = (rec.gathered(counts.view(), order.view())?, rec.filled(1, 1)?);
        if 2 * rec.total(counts.slice(width - width / 16..)?).await? < entries {
            return Ok(None);
        }
        let unused = rec.ranks(counts.view(), one.view())?;
        let unused = rec.wait_for_async(unused.view()).await?[0] as usize;
        let order = rec.copied(order.slice(unused..)?)?;
        let numbers = rec.inverse(order.view(), width)?;
        Ok(Some(Self { renumbered: rec.gathered(numbers.view(), columns.view())?, order }))
    }

    pub(in crate::sparse) fn indices(&self) -> [View<'_, u32>; 2] {
        [self.order.view(), self.renumbered.view()]
    }
}
