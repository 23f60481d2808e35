//! The levels of a triangle: sets of rows that need only the rows of earlier sets.

use crate::gpu::{Kernel, Launch};
use crate::sparse::{Colouring, NOWHERE, Pattern};
use crate::{Array, Recorder, Result, View};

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

impl Pattern {
    /// Waits for the levels of a strict triangle, as colours. The first unfinished row always advances, so this ends.
    pub(crate) fn levels(&self, rec: &mut Recorder<'_>, is_upper: bool) -> Result<Colouring> {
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
        Colouring::of(rec, levels)
    }

    fn by_levels<'a, 'e>(&'a self, rec: &'a mut Recorder<'e>, levels: View<'a, u32>) -> Launch<'a, 'e> {
        self.launch(rec, &ENTRY_LEVELS).read("levels", levels)
    }

    /// For each entry, the lower of the levels of its row and its column.
    pub(crate) fn lower_levels(&self, rec: &mut Recorder<'_>, levels: View<'_, u32>) -> Result<Array<u32>> {
        let mut lower = rec.unwritten(self.entries())?;
        let launch = self.by_levels(rec, levels).unused("same").unused("different");
        launch.write("lower", &mut lower).invocations(self.entries()).map(|()| lower)
    }

    /// Flags for the entries whose row and column have the same level, and for the others.
    pub(super) fn flag_by_levels(&self, rec: &mut Recorder<'_>, levels: View<'_, u32>) -> Result<[Array<u32>; 2]> {
        let (mut same, mut different) = (rec.unwritten(self.entries())?, rec.unwritten(self.entries())?);
        let launch = self.by_levels(rec, levels).unused("lower").write("same", &mut same);
        launch.write("different", &mut different).invocations(self.entries())?;
        Ok([same, different])
    }
}
