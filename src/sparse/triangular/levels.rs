//! The levels of a triangle: sets of rows that need only the rows of earlier sets.

use crate::gpu::Kernel;
use crate::sparse::colouring::count_colours;
use crate::sparse::{NOWHERE, Pattern};
use crate::{Array, Recorder, Result, View, dense};

pub(in crate::sparse) static LEVELS: Kernel = Kernel::new("sparse/triangular/levels");
pub(in crate::sparse) static ENTRY_LEVELS: Kernel = Kernel::new("sparse/triangular/entry_levels");

/// The launches in one submission.
const ROUNDS: usize = 16;

/// A submission looks at this many rows for each that the last one finished, so the work grows only with the rows.
const LOOK_AHEAD: usize = 16;
const SMALLEST_WINDOW: usize = 2048;

/// As in the shader.
const MOST_STEPS: usize = 4096;
const MOST_WAITS: usize = 32;

/// A level for each row, with none left out below the last.
pub(crate) struct Levels {
    pub(crate) of_rows: Array<u32>,
    pub(crate) count: usize,
}

impl Levels {
    /// The same levels from the last to the first, which suit the transposed triangle.
    pub(crate) fn reversed(&self, rec: &mut Recorder<'_>) -> Result<Self> {
        let mut of_rows = rec.filled(self.count.saturating_sub(1) as u32, self.of_rows.len())?;
        dense::axpy(rec, 1u32.wrapping_neg(), &self.of_rows, &mut of_rows)?;
        Ok(Self { of_rows, count: self.count })
    }
}

impl Pattern {
    /// Waits for the levels of its strict lower or upper triangle. The first unfinished row always advances, so this ends.
    pub(crate) fn levels(&self, rec: &mut Recorder<'_>, is_upper: bool) -> Result<Levels> {
        let rows = self.rows();
        let (mut levels, mut walks) = (rec.filled(NOWHERE, rows)?, rec.filled(0u32, 2 * rows)?);
        let (mut first, mut end) = (0, rows);
        let most_steps = (self.profile.longest_row + MOST_WAITS).min(MOST_STEPS);
        while first < rows {
            let mut summary = rec.filled(0u32, 2)?;
            for round in 1..=ROUNDS {
                let launch = self.launch(rec, &LEVELS).param("first", first as u32).param("end", end as u32);
                let launch = launch.flag("is_upper", is_upper).flag("asks_for_first", round == ROUNDS);
                let launch = launch.write("levels", &mut levels).write("walks", &mut walks);
                launch.write("summary", &mut summary).steps(most_steps).invocations(end - first)?;
            }
            let summary = rec.wait_for(summary.view())?;
            first = end.min(!summary[1] as usize);
            end = rows.min(first + SMALLEST_WINDOW.max(LOOK_AHEAD * summary[0] as usize));
        }
        Ok(Levels { count: count_colours(rec, &levels)?, of_rows: levels })
    }

    /// For each entry, the lower of the levels of its row and its column.
    pub(crate) fn lower_levels(&self, rec: &mut Recorder<'_>, levels: View<'_, u32>) -> Result<Array<u32>> {
        let mut lower = rec.unwritten(self.entries())?;
        let launch = self.launch(rec, &ENTRY_LEVELS).read("levels", levels);
        launch.write("lower", &mut lower).invocations(self.entries())?;
        Ok(lower)
    }
}
