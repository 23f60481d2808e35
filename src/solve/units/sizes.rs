//! The size of each row or column of a stored matrix, as a power of two.

use crate::gpu::Kernel;
use crate::operator::{Gathering, Stored};
use crate::{Array, Recorder, Result};

pub(in crate::solve) static SETTLE: Kernel = Kernel::new("solve/units/settle");

/// As in `shaders/lib/log_size.wgsl`.
const LOG_OF_ONE: i32 = 0x10_0000;
const OCTAVE: i32 = 16;

/// Sweeps that bring the geometric mean of each row and column to 1. They soon undo units that differ between
/// neighbours. Many more would also undo a flow, by factors that grow along it without end.
const SWEEPS: usize = 16;

pub(crate) struct Sizes {
    /// `None` if all are within a factor of two of `least`.
    pub(super) each: Option<Array<u32>>,
    /// The exponents of the least and the largest, over the whole system.
    pub(crate) least: i32,
    pub(super) most: i32,
    /// Whether some line holds only zeros.
    pub(super) has_empty: bool,
}

impl Sizes {
    /// The octaves between the least and the largest.
    pub(crate) fn spread(&self) -> i32 {
        self.most - self.least
    }

    /// Gives up the array if it says nothing.
    pub(super) fn trimmed(self) -> Self {
        if self.spread() <= 1 && !self.has_empty { Self { each: None, ..self } } else { self }
    }
}

#[derive(Clone, Copy)]
pub(super) enum Lines {
    Rows,
    Columns,
}

/// Gathers sizes from a matrix, of which this rank has `shape`.
pub(super) struct Gatherer<'a, 'e> {
    pub(super) rec: &'a mut Recorder<'e>,
    pub(super) matrix: &'a dyn Stored,
    pub(super) shape: (usize, usize),
}

impl Gatherer<'_, '_> {
    /// Records finding the largest entry of each line, or with no `extremes` its geometric mean, once the lines the other
    /// way have been divided by the sizes `across`.
    fn record(
        &mut self,
        lines: Lines,
        across: Option<&Array<u32>>,
        extremes: Option<&mut Array<u32>>,
    ) -> Result<Array<u32>> {
        let (rec, by_column) = (&mut *self.rec, matches!(lines, Lines::Columns));
        let len = if by_column { self.shape.1 } else { self.shape.0 };
        let mut sizes = rec.filled(0, len)?;
        let mut counts = extremes.is_none().then(|| rec.filled(0, len)).transpose()?;
        let (across, totals) = (across.map(Array::view), sizes.view_mut());
        self.matrix
            .gather_sizes(rec, Gathering { by_column, across, totals, counts: counts.as_mut().map(Array::view_mut) })?;
        let launch = rec.launch(SETTLE.plain()).read_some("counts", counts.as_ref().map(Array::view));
        launch.write("sizes", &mut sizes).write_some("extremes", extremes.map(Array::view_mut)).invocations(len)?;
        Ok(sizes)
    }

    /// Waits for the largest entry of each of the `lines`, once those the other way have been divided by `across`.
    pub(super) async fn largest(&mut self, lines: Lines, across: Option<&Array<u32>>) -> Result<Sizes> {
        let mut extremes = self.rec.filled(0, 3)?;
        let each = Some(self.record(lines, across, Some(&mut extremes))?);
        let mut extremes = self.rec.wait_for_async(extremes.view()).await?;
        self.matrix.max_over_ranks(&mut extremes)?;
        let exponent = |size: u32| if extremes[0] == 0 { 0 } else { (size.cast_signed() - LOG_OF_ONE) / OCTAVE };
        Ok(Sizes { each, least: exponent(!extremes[1]), most: exponent(extremes[0]), has_empty: extremes[2] != 0 })
    }

    /// Waits for sizes of the rows and the columns that hardly depend on the units of either, and that leave no entry
    /// much above 1. Each rank of a distributed system balances its own block.
    pub(super) async fn balanced(&mut self) -> Result<[Sizes; 2]> {
        let mut rows = self.record(Lines::Rows, None, None)?;
        for _ in 0..SWEEPS {
            let columns = self.record(Lines::Columns, Some(&rows), None)?;
            rows = self.record(Lines::Rows, Some(&columns), None)?;
            self.rec.flush()?;
        }
        let columns = self.largest(Lines::Columns, Some(&rows)).await?;
        Ok([self.largest(Lines::Rows, columns.each.as_ref()).await?, columns])
    }
}
