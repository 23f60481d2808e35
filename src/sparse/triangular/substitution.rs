//! Exact triangular solves, level by level.
//!
//! A level takes a launch, whose latency outweighs the work of all but the widest. So neighbouring levels are merged, by
//! substituting the rows of one into the next, for as long as that adds few entries.

use super::{Levels, Recurrence, Stages};
use crate::gpu::{Kernel, Tunable};
use crate::primitives::gather;
use crate::scalar::SCALARS;
use crate::sparse::product::rows::{self, MOST_TERMS, Teams};
use crate::sparse::select::Taken;
use crate::sparse::{Colouring, Csr};
use crate::{AdapterKind, Array, Operator, Recorder, Result, Scalar, View, ViewMut};

pub(in crate::sparse) static SOLVE: Kernel =
    Kernel::new("sparse/triangular/solve").types(&[SCALARS]).tuning(&rows::ONE_BATCH);

/// A merge may make this many terms for each entry of the triangle, before like ones are added up.
static MOST_GROWTH: Tunable = Tunable::new("TRIANGLE_GROWTH", 8, 8);

/// Merging ends at this many levels, or when the average one has enough entries to outweigh its launch.
const FEW_LEVELS: usize = 32;
const WIDE_LEVEL: usize = 1 << 18;
const WIDE_LEVEL_ON_CPU: usize = 1 << 10;

/// A recurrence with x in the order of its levels.
pub(super) struct Substitution<T: Scalar> {
    from_b: Csr<T>,
    /// The compressed rows of N. Their columns are renumbered but not sorted again, which a solve has no need of.
    offsets: Array<u32>,
    columns: Array<u32>,
    values: Array<T>,
    mean_row: usize,
    longest_row: usize,
    stages: Stages,
    /// The place of each row in that order.
    places: Array<u32>,
}

impl<T: Scalar> Substitution<T> {
    pub(super) fn new(rec: &mut Recorder<'_>, mut recurrence: Recurrence<T>, levels: &Levels) -> Result<Self> {
        let gpu = rec.gpu().clone();
        let most_terms = recurrence
            .entries()
            .saturating_mul(gpu.tuned(&MOST_GROWTH))
            .min((gpu.capabilities().binding_bytes / size_of::<T>() as u64) as usize);
        let (mut count, mut current) = (levels.count, rec.copied(levels.of_rows.view())?);
        let wide = if gpu.adapter().kind == AdapterKind::Software { WIDE_LEVEL_ON_CPU } else { WIDE_LEVEL };
        // Each merge tends to grow by more than the one before, and finding that it is too large is costly.
        let mut least_terms = 0;
        while count > FEW_LEVELS && recurrence.from_x.entries() / count < wide && least_terms <= most_terms as u64 {
            let halves = rec.quotients(count, 2)?;
            let joined = rec.gathered(halves.view(), current.view())?;
            let Some(merged) = recurrence.merged(rec, joined.view(), most_terms)? else { break };
            least_terms = (merged.entries() as u64).saturating_pow(2) / recurrence.entries() as u64;
            (recurrence, count, current) = (merged, count.div_ceil(2), joined);
        }
        let levels = Colouring::of_count(rec, current, count)?;
        let places = rec.inverse(levels.order(), levels.order().len())?;
        let Recurrence { from_b, from_x } = recurrence;
        let Taken { offsets, columns, sources } = from_x.pattern.take_rows(rec, levels.order())?;
        Ok(Self {
            offsets,
            columns: rec.gathered(places.view(), columns.view())?,
            values: rec.gathered(from_x.values(), sources.view())?,
            mean_row: from_x.pattern.mean_row(),
            longest_row: from_x.pattern.profile.longest_row,
            // This submits the work above too.
            from_b: from_b.take_rows(rec, levels.order())?,
            stages: Stages::new(&gpu, &levels)?,
            places,
        })
    }

    pub(super) fn solve(&self, rec: &mut Recorder<'_>, b: View<'_, T>, x: ViewMut<'_, T>) -> Result<()> {
        let mut ordered = rec.scratch(b.len())?;
        self.from_b.apply(rec, b, ordered.view_mut())?;
        let (teams, longest) = (Teams::along_rows(rec.gpu(), self.mean_row), self.longest_row);
        let (members, group_rows) = (teams.along_and_across().0, teams.group_rows());
        // The first level needs nothing of x.
        let iterations = longest.div_ceil(members).min(MOST_TERMS) + members + 1;
        for run in self.stages.runs::<T>(1, group_rows, iterations) {
            for first in (0..longest).step_by(MOST_TERMS * members) {
                let launch =
                    rec.launch(SOLVE.of::<T>()).read("a_offsets", &self.offsets).read("a_columns", &self.columns);
                let launch = teams.bind_terms(teams.bind(launch), first, 0).read("values", &self.values);
                self.stages.launch(launch.write("x", &mut ordered).steps(run.len() * iterations), &run, group_rows)?;
            }
        }
        gather(rec, &ordered, &self.places, x)
    }
}
