//! Elimination within a fixed pattern, on the device.

use std::sync::Arc;

use crate::gpu::Kernel;
use crate::scalar::SCALARS;
use crate::sparse::{Colouring, Csr, Levels, Pattern, Stages};
use crate::{Array, Recorder, Result, Scalar};

pub(in crate::solve) static ELIMINATE: Kernel = Kernel::new("solve/precond/eliminate").types(&[SCALARS]);

/// The most terms of an entry in one launch, for the sake of Mesa's loop budget.
const MOST_TERMS: usize = 256;

/// The launches in one submission, which runs while the host records the next.
const LAUNCHES: usize = 64;

/// The order of the work. Step k finishes row k of U and column k of L, and needs the steps that those name.
pub(super) struct Elimination {
    by_column: Arc<Pattern>,
    stages: Stages,
    /// The entries, stage by stage, and their rows.
    entries: Array<u32>,
    rows: Array<u32>,
    /// The levels of L and of U, which a symmetric pattern shares with the steps.
    pub(super) levels: Option<[Arc<Levels>; 2]>,
}

impl Elimination {
    /// The pattern has the whole diagonal.
    pub(super) fn new(pattern: &Arc<Pattern>) -> Result<Self> {
        let (gpu, mut rec) = (pattern.gpu(), pattern.gpu().record());
        let rows = pattern.entry_rows(&mut rec)?;
        let is_symmetric = pattern.is_symmetric(&mut rec, rows.view())?;
        let (by_column, both) =
            if is_symmetric { (pattern.clone(), pattern.clone()) } else { flipped_and_united(pattern)? };
        let steps = both.levels(&mut rec, false)?;
        drop(both);
        let entry_stages = pattern.lower_levels(&mut rec, steps.of_rows.view())?;
        let groups = Colouring::of_count(&mut rec, entry_stages, steps.count)?;
        let (rows, stages) = (rec.gathered(rows.view(), groups.order())?, Stages::new(gpu, &groups)?);
        let levels =
            is_symmetric.then(|| steps.reversed(&mut rec)).transpose()?.map(|upper| [steps, upper].map(Arc::new));
        rec.submit()?;
        Ok(Self { by_column, stages, entries: groups.into_order(), rows, levels })
    }

    /// Turns a matrix with that pattern into its factors. It submits work as it goes.
    pub(super) fn record<T: Scalar>(&self, rec: &mut Recorder<'_>, matrix: &mut Csr<T>) -> Result<()> {
        let longest = matrix.pattern.profile.longest_row.max(self.by_column.profile.longest_row).max(1);
        let terms = matrix.pattern.profile.longest_row.min(self.by_column.profile.longest_row);
        // Each term makes up to three binary searches, and the entry two.
        let iterations = (terms.min(MOST_TERMS) + 1) * 3 * (longest.ilog2() as usize + 2);
        let runs =
            self.stages.runs::<T>(1, Kernel::WORKGROUP, if terms > MOST_TERMS { usize::MAX } else { iterations });
        let launches = runs.flat_map(|run| (0..terms).step_by(MOST_TERMS).map(move |first| (run.clone(), first)));
        for (index, (run, first)) in launches.enumerate() {
            let launch = (self.by_column.bind(matrix.pattern.bind(rec.launch(ELIMINATE.of::<T>()), "a"), "by_column"))
                .param("first_position", first as u32)
                .param("end_position", (first + MOST_TERMS) as u32)
                .read("entries", &self.entries)
                .read("rows", &self.rows)
                .write("values", &mut matrix.values)
                .steps(run.len() * iterations);
            self.stages.launch(launch, &run, Kernel::WORKGROUP)?;
            if (index + 1).is_multiple_of(LAUNCHES) {
                rec.flush()?;
            }
        }
        Ok(())
    }
}

/// The transposed pattern, and the union of the two.
fn flipped_and_united(pattern: &Arc<Pattern>) -> Result<(Arc<Pattern>, Arc<Pattern>)> {
    let places = Csr::<i32> { pattern: pattern.clone(), values: pattern.gpu().zeros(pattern.entries())? };
    let flipped = places.transpose()?;
    places.add(1, 1, &flipped).map(|both| (flipped.pattern, both.pattern))
}
