//! LU with row exchanges, as LAPACK's gbtrf and gbtrs do it. Systems run side by side, but each one's columns
//! follow one another.

use std::ops::Range;

use super::Orientation;
use super::eliminate::{Direction, Sweeps};
use super::layout::{Entries, Layout, Partition, State};
use super::panels::Panels;
use super::tasks::{Extent, Group, Table, Tasks};
use super::tuning::{TEAM_WORKGROUP, TERMS, WIDE_TILE, launches};
use crate::gpu::Kernel;
use crate::operator::check_vectors;
use crate::scalar::SCALARS;
use crate::{Array, Error, Gpu, Operator, Recorder, Result, Scalar, View, ViewMut};

const fn by_teams(path: &'static str) -> Kernel {
    Kernel::new(path).types(&[SCALARS]).choices(&[("team", &["alone", "together"])]).workgroup(&TEAM_WORKGROUP)
}

pub(super) static FACTOR: Kernel = by_teams("banded/pivoted/factor").tuning(&[&TERMS]);
pub(super) static SWEEP: Kernel = by_teams("banded/pivoted/sweep");
pub(super) static PANEL: Kernel = Kernel::new("banded/pivoted/panel").types(&[SCALARS]).tuning(&[&WIDE_TILE]);

/// The most entries in a window that one workgroup updates. A larger one is factored in panels.
const LARGEST_WINDOW: usize = 8192;

/// The columns that are factored between waits, which keep submissions short.
const COLUMNS_PER_WAIT: usize = 8192;

/// Who works on one matrix or one right-hand side.
struct Team {
    name: &'static str,
    members: usize,
}

impl Team {
    /// A workgroup's barriers pay off unless there is next to nothing to share, or there are systems enough.
    fn new(gpu: &Gpu, group: &Group, teams: usize) -> Self {
        match group.extent.lower + group.extent.upper <= if teams < 256 { 6 } else { 24 } {
            true => Self { name: "alone", members: 1 },
            false => Self { name: "together", members: gpu.tuned(&TEAM_WORKGROUP) },
        }
    }
}

/// A pivoted factorisation before anything is allocated.
#[derive(Debug)]
pub(crate) struct PivotedPlan {
    tasks: Tasks,
    layout: Layout,
    element_bytes: u64,
}

impl PivotedPlan {
    /// Each partition is a system of its own.
    pub(crate) fn new<T: Scalar>(gpu: &Gpu, systems: &[Partition]) -> Result<Self> {
        let mut tasks = Tasks::new::<T>(gpu);
        let layout = Layout::new(&mut tasks, systems, false, |_, &Partition { rows, lower, upper, .. }| {
            (lower, (lower + upper).min(rows - 1).max(upper))
        })?;
        Ok(Self { tasks, layout, element_bytes: size_of::<T>() as u64 })
    }

    /// The position of an entry for [`Entries::Sparse`], unless the systems leave it out.
    pub(crate) fn position(&self, row: usize, column: usize) -> Option<u32> {
        self.layout.position(row, column)
    }

    pub(crate) fn device_bytes(&self) -> u64 {
        self.factor_bytes().saturating_add(self.tasks.bytes() + 4 * self.layout.rows as u64)
    }

    pub(crate) fn largest_array_bytes(&self) -> u64 {
        self.factor_bytes().max(self.tasks.bytes())
    }

    fn factor_bytes(&self) -> u64 {
        self.element_bytes.saturating_mul(self.layout.len as u64)
    }
}

/// The factors of some systems. As an [`Operator`], they apply the inverse.
pub(crate) struct Pivoted<T> {
    layout: Layout,
    table: Table,
    factors: Array<T>,
    exchanges: Array<u32>,
    state: Array<u32>,
}

impl<T: Scalar> Pivoted<T> {
    pub(crate) fn new(gpu: &Gpu, plan: PivotedPlan) -> Result<Self> {
        let PivotedPlan { mut tasks, layout, .. } = plan;
        let (factors, exchanges) = (gpu.zeros(layout.len)?, gpu.zeros(layout.rows)?);
        Ok(Self { table: tasks.upload(gpu)?, layout, factors, exchanges, state: gpu.zeros(State::WORDS)? })
    }

    /// Factors new values and waits. A pivot of exactly zero is [`Error::Singular`].
    pub(crate) fn factor(&mut self, entries: &Entries<'_, T>) -> Result<()> {
        self.factor_watched(entries, &|_| Ok(()))
    }

    /// The same, telling `watch` now and then how many columns of each system are done.
    pub(super) fn factor_watched(
        &mut self,
        entries: &Entries<'_, T>,
        watch: &dyn Fn(usize) -> Result<()>,
    ) -> Result<()> {
        let mut rec = self.factors.gpu().record();
        entries.measure(&mut rec, &mut self.state)?;
        self.layout.fill(&mut rec, &self.table, entries, &mut self.factors)?;
        let longest = self.layout.factor.iter().map(|group| group.extent.rows).max().unwrap_or(0);
        for first in (0..longest).step_by(COLUMNS_PER_WAIT) {
            watch(first)?;
            self.factor_columns(&mut rec, first..first + COLUMNS_PER_WAIT)?;
            let state = rec.read(&self.state)?;
            rec.flush()?;
            self.check(&State::new::<T>(&state.wait()?))?;
        }
        Ok(())
    }

    fn check(&self, state: &State) -> Result<()> {
        if !state.largest.is_finite() {
            return Err(super::non_finite("the matrix"));
        }
        let Some(row) = state.failed_row else {
            return Ok(());
        };
        let system = self.layout.part_of(row);
        let column = row - self.layout.parts[system].rows.start;
        let matrix = if self.layout.parts.len() == 1 { "the matrix".into() } else { format!("system {system}") };
        Err(Error::Singular {
            message: format!("{matrix} is singular: column {column} (counting from 0) has no pivot"),
        })
    }

    fn factor_columns(&mut self, rec: &mut Recorder<'_>, columns: Range<usize>) -> Result<()> {
        let Self { layout, table, factors, exchanges, state } = self;
        for group in &layout.factor {
            let (Extent { rows, lower, upper, .. }, team) = (group.extent, Team::new(rec.gpu(), group, group.count));
            let mut panels = (lower * upper > LARGEST_WINDOW).then(|| Panels::new(rec, group)).transpose()?;
            let [tile, terms] = [&WIDE_TILE, &TERMS].map(|tunable| rec.gpu().tuned_for::<T>(tunable));
            let count = columns.end.min(rows).saturating_sub(columns.start);
            let ranges: Vec<_> = match panels {
                Some(_) => (0..count).step_by(tile).map(|first| first..first + tile).collect(),
                None => launches(count, (upper + lower * (2 + upper.div_ceil(terms))) / team.members + 10).collect(),
            };
            for steps in ranges.into_iter().map(|steps| columns.start + steps.start..columns.start + steps.end) {
                group
                    .bind_steps(rec.launch(FACTOR.of::<T>().with("team", team.name)), table, &steps)
                    .param("reach", if panels.is_some() { steps.end as u32 } else { u32::MAX })
                    .write("factors", &mut *factors)
                    .write("exchanges", &mut *exchanges)
                    .write("state", &mut *state)
                    .invocations(group.count * team.members)?;
                if let Some(panels) = &mut panels {
                    let launch = panels.bind(rec.launch(PANEL.of::<T>()), table, steps.start);
                    launch.read("exchanges", &*exchanges).write("factors", &mut *factors).workgroups(group.count)?;
                    panels.update(rec, table, factors, steps.start)?;
                }
            }
        }
        Ok(())
    }

    /// Records x = A⁻¹ b for right-hand sides that follow one another.
    pub(super) fn solve(
        &self,
        rec: &mut Recorder<'_>,
        b: View<'_, T>,
        mut x: ViewMut<'_, T>,
        orientation: Orientation,
    ) -> Result<()> {
        let sides = self.layout.sides(b.len(), orientation);
        let sweeps = Sweeps { table: &self.table, factors: &self.factors, sides };
        rec.copy(b, &mut x)?;
        for direction in [Direction::Forward, Direction::Backward] {
            for group in &self.layout.sweep {
                let (Extent { rows, lower, upper, .. }, teams) = (group.extent, group.count * sides.count);
                let team = Team::new(rec.gpu(), group, teams);
                for steps in launches(rows, lower.max(upper) / team.members + lower.min(team.members) + 5) {
                    let launch =
                        group.bind_steps(rec.launch(SWEEP.of::<T>().with("team", team.name)), &self.table, &steps);
                    let launch = sweeps.bind(launch, group, direction, x.view_mut());
                    launch.read("exchanges", &self.exchanges).invocations(teams * team.members)?;
                }
            }
        }
        Ok(())
    }
}

impl<T: Scalar> Operator<T> for Pivoted<T> {
    fn rows(&self) -> usize {
        self.layout.rows
    }

    fn columns(&self) -> usize {
        self.layout.rows
    }

    fn apply(&self, rec: &mut Recorder<'_>, x: View<'_, T>, y: ViewMut<'_, T>) -> Result<()> {
        check_vectors(self, x.len(), y.len())?;
        self.solve(rec, x, y, Orientation::Plain)
    }
}
