//! Launching LU with row exchanges, as LAPACK's gbtrf and gbtrs do it. Matrices run side by side, but each one's
//! columns follow one another.

use std::ops::Range;

use super::eliminate::{Direction, Elimination, Sweeps};
use super::panels::Panels;
use super::tasks::{Batch, Extent, Group};
use super::tuning::{TEAM_WORKGROUP, TERMS, WIDE_TILE, launches};
use crate::gpu::Kernel;
use crate::scalar::SCALARS;
use crate::{Array, Gpu, Recorder, Result, Scalar, ViewMut};

const fn by_teams(path: &'static str) -> Kernel {
    Kernel::new(path).types(&[SCALARS]).choices(&[("team", &["alone", "together"])]).workgroup(&TEAM_WORKGROUP)
}

pub(super) static FACTOR: Kernel = by_teams("banded/pivoted/factor").tuning(&[&TERMS]);
pub(super) static SWEEP: Kernel = by_teams("banded/pivoted/sweep");
pub(super) static PANEL: Kernel = Kernel::new("banded/pivoted/panel").types(&[SCALARS]).tuning(&[&WIDE_TILE]);

/// The most entries in a window that one workgroup updates. A larger one is factored in panels.
const LARGEST_WINDOW: usize = 8192;

/// Who works on one matrix or one right-hand side.
struct Team {
    name: &'static str,
    members: usize,
}

impl Team {
    /// A workgroup's barriers pay off unless there is next to nothing to share, or there is work enough without.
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
    /// Records factoring these columns of each matrix. They start at a multiple of the tile.
    pub(super) fn factor_with_exchanges(
        &mut self,
        rec: &mut Recorder<'_>,
        batch: &Batch,
        exchanges: &mut Array<u32>,
        columns: Range<usize>,
    ) -> Result<()> {
        let (table, factors, state) = (self.table, &mut *self.factors, &mut *self.state);
        for group in batch {
            let (Extent { rows, lower, upper, .. }, team) = (group.extent, Team::new(rec.gpu(), group, 1));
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
}

impl<T: Scalar> Sweeps<'_, T> {
    pub(super) fn sweep_with_exchanges(
        &self,
        rec: &mut Recorder<'_>,
        batch: &Batch,
        exchanges: &Array<u32>,
        direction: Direction,
        mut x: ViewMut<'_, T>,
    ) -> Result<()> {
        for group in batch {
            let (Extent { rows, lower, upper, .. }, sides) = (group.extent, self.sides.columns(group));
            let team = Team::new(rec.gpu(), group, sides);
            for steps in launches(rows, lower.max(upper) / team.members + lower.min(team.members) + 5) {
                let launch = group.bind_steps(rec.launch(SWEEP.of::<T>().with("team", team.name)), self.table, &steps);
                let launch = self.bind(launch, group, direction, x.view_mut()).read("exchanges", exchanges);
                launch.invocations(group.count * sides * team.members)?;
            }
        }
        Ok(())
    }
}
