//! Launching LU with row exchanges, as LAPACK's gbtrf and gbtrs do it. Matrices run side by side, but each one's
//! columns follow one another.

use std::ops::Range;

use super::Orientation;
use super::eliminate::{Elimination, bind_steps};
use super::panels::Panels;
use super::sections::{SegmentEnds, most_steps};
use super::sweep::{Direction, Sweeps};
use super::table::{Group, TaskSet};
use super::task::Extent;
use super::tuning::{TEAM_WORKGROUP, TERMS, WIDE_PANEL_COLUMNS, launches};
use crate::gpu::Kernel;
use crate::scalar::SCALARS;
use crate::{Array, Gpu, Recorder, Result, Scalar, ViewMut};

const fn by_teams(path: &'static str) -> Kernel {
    Kernel::new(path).types(&[SCALARS]).choices(&[("team", &["alone", "together"])]).workgroup(&TEAM_WORKGROUP)
}

pub(super) static FACTOR: Kernel = by_teams("banded/pivoted/factor").tuning(&[&TERMS]);
pub(super) static SWEEP: Kernel = by_teams("banded/pivoted/sweep")
    .choices(&[("team", &["alone", "together"]), ("steps", &["exchanges", "reflections"])]);
pub(super) static PANEL: Kernel = Kernel::new("banded/pivoted/panel").types(&[SCALARS]).tuning(&[&WIDE_PANEL_COLUMNS]);

/// The most entries in a window that one workgroup updates. A larger one is factored in panels.
const LARGEST_WINDOW: usize = 8192;

/// Who works on one matrix or one right-hand side.
struct Team {
    name: &'static str,
    members: usize,
}

impl Team {
    /// A whole workgroup, unless the band is too narrow to share out, or there are so many right-hand sides that one
    /// invocation for each fills the GPU.
    fn new(gpu: &Gpu, group: &Group, sides: usize) -> Self {
        let widest_alone = match group.count * sides {
            ..256 => 6,
            8192.. if sides >= 8 => usize::MAX,
            _ => 24,
        };
        match group.extent.lower + group.extent.upper <= widest_alone {
            true => Self { name: "alone", members: 1 },
            false => Self { name: "together", members: gpu.tuned(&TEAM_WORKGROUP) },
        }
    }
}

impl<T: Scalar> Elimination<'_, T> {
    /// Records factoring these columns of each matrix. They start at a multiple of a wide panel's columns.
    pub(super) fn factor_with_exchanges(
        &mut self,
        rec: &mut Recorder<'_>,
        set: &TaskSet,
        exchanges: &mut Array<u32>,
        columns: Range<usize>,
    ) -> Result<()> {
        let (table, factors, state) = (self.table, &mut *self.factors, &mut *self.state);
        let ends = SegmentEnds::of(&*factors);
        for group in set {
            let (Extent { rows, lower, upper, .. }, team) = (group.extent, Team::new(rec.gpu(), group, 1));
            let mut panels = (lower * upper > LARGEST_WINDOW).then(|| Panels::new(rec, group)).transpose()?;
            let [panel_columns, terms] = [&WIDE_PANEL_COLUMNS, &TERMS].map(|tunable| rec.gpu().tuned_for::<T>(tunable));
            let count = columns.end.min(rows).saturating_sub(columns.start);
            let reach = if panels.is_some() { panel_columns } else { upper };
            let iterations = (reach + lower * (2 + reach.div_ceil(terms))) / team.members + 10;
            let ranges: Vec<_> = match panels {
                Some(_) => (0..count).step_by(panel_columns).map(|first| first..first + panel_columns).collect(),
                None => launches::<T>(rec.gpu(), count, iterations, most_steps::<T>(rec.gpu(), table, group, &ends))
                    .collect(),
            };
            for steps in ranges.into_iter().map(|steps| columns.start + steps.start..columns.start + steps.end) {
                for section in group.near(table, &ends, steps.start..steps.end + lower.max(upper)) {
                    let launch = bind_steps(rec.launch(FACTOR.of::<T>().with("team", team.name)), &steps, iterations);
                    section
                        .bind_factors(launch, table, factors)?
                        .param("reach", if panels.is_some() { steps.end as u32 } else { u32::MAX })
                        .write("exchanges", &mut *exchanges)
                        .write("state", &mut *state)
                        .invocations(section.count() * team.members)?;
                    if let Some(panels) = &mut panels {
                        let launch = panels.bind(rec.launch(PANEL.of::<T>()), &section, steps.start)?;
                        let launch = section.bind_factors(launch, table, factors)?;
                        let launch = launch.steps(((lower + upper) / Kernel::WORKGROUP + 2) * 2 * panel_columns);
                        launch.read("exchanges", &*exchanges).workgroups(section.count())?;
                        panels.update(rec, table, &section, factors, steps.start)?;
                    }
                }
            }
        }
        Ok(())
    }
}

/// What the factorisation of each column did to the rows below it.
#[derive(Clone, Copy)]
pub(super) enum Transforms<'a, T> {
    /// With how far below the diagonal each pivot was.
    Exchanges(&'a Array<u32>),
    /// With their scales.
    Reflections(&'a Array<T>),
}

impl<T: Scalar> Sweeps<'_, T> {
    /// Records a sweep that takes one column at a time.
    pub(super) fn sweep_by_columns(
        &self,
        rec: &mut Recorder<'_>,
        set: &[Group],
        kind: Transforms<'_, T>,
        direction: Direction,
        mut x: ViewMut<'_, T>,
    ) -> Result<()> {
        let ends = [SegmentEnds::of(self.factors), SegmentEnds::of(&x)];
        // The transposed multipliers gather from earlier rows. Every other step reaches later ones.
        let gathers = direction == Direction::Backward && self.sides.orientation != Orientation::Plain;
        for group in set {
            let (Extent { rows, lower, upper, .. }, sides) = (group.extent, self.sides.columns(group));
            let (team, most) =
                (Team::new(rec.gpu(), group, sides), most_steps::<T>(rec.gpu(), self.table, group, &ends[0]));
            let (before, after) = if gathers { (lower, 0) } else { (0, lower.max(upper)) };
            let iterations = 2 * lower.max(upper) / team.members + team.members / 5 + 6;
            for steps in launches::<T>(rec.gpu(), rows, iterations, most) {
                for section in
                    self.sections(group, &ends, direction, steps.start.saturating_sub(before)..steps.end + after)
                {
                    let variant = SWEEP.of::<T>().with("team", team.name);
                    let launch = match kind {
                        Transforms::Exchanges(all) => {
                            rec.launch(variant.with("steps", "exchanges")).read("exchanges", all)
                        }
                        Transforms::Reflections(all) => {
                            rec.launch(variant.with("steps", "reflections")).read("scales", all)
                        }
                    };
                    let launch =
                        self.bind(bind_steps(launch, &steps, iterations), group, &section, direction, &mut x)?;
                    launch.invocations(section.count() * sides * team.members)?;
                }
            }
        }
        Ok(())
    }
}
