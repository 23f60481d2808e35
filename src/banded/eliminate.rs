//! Launching factorisations without row exchanges, and their sweeps, with the kernel that suits each bandwidth.

use std::ops::Range;

use super::Orientation;
use super::block::Block;
use super::exchange::Steps;
use super::panels::Panels;
use super::pieces::{Cuts, Piece, most_steps};
use super::task::Extent;
use super::tasks::{Batch, Group, Table};
use super::tuning::{NARROW, PANEL_WORKGROUP, SEVERAL_SIDES, SWEEP_ROWS, launches};
use super::widths::{FACTOR_NARROW, MEDIUM, SWEEP_NARROW, WIDE_PANEL, Width};
use crate::gpu::{Launch, Work};
use crate::{Array, Gpu, Recorder, Result, Scalar, View, ViewMut};

/// A narrow kernel's step is unrolled, and takes as long as this many turns of a loop.
const NARROW_ITERATIONS: usize = 4;

/// Whether a group can be factored straight from a band that is in one segment. It must take only one launch.
pub(super) fn reads_band<T: Scalar>(gpu: &Gpu, group: &Group) -> bool {
    group.width != Width::Wide && launches::<T>(gpu, group.extent.rows, NARROW_ITERATIONS, usize::MAX).count() == 1
}

/// What becomes of a small pivot.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Boost {
    /// The largest pivot that is replaced.
    pub(super) threshold: f64,
    /// Whether sizes are fractions of the matrix's largest entry.
    pub(super) relative: bool,
}

/// The arrays of a factorisation.
pub(super) struct Elimination<'a, T> {
    pub(super) table: &'a Table,
    pub(super) factors: &'a mut Array<T>,
    /// As `shaders/banded/lib/state.wgsl` lays it out.
    pub(super) state: &'a mut Array<u32>,
    pub(super) boost: Boost,
}

impl<T: Scalar> Elimination<'_, T> {
    /// Records A = L D U for each matrix of the batch, or LU with row exchanges if there is an array for those.
    pub(super) fn factor(
        &mut self,
        rec: &mut Recorder<'_>,
        batch: &Batch,
        exchanges: Option<&mut Array<u32>>,
    ) -> Result<()> {
        if let Some(exchanges) = exchanges {
            return self.factor_with_exchanges(rec, batch, exchanges, 0..usize::MAX);
        }
        self.factor_from(rec, batch, None)
    }

    /// Records A = L D U. The matrices are in place already, unless they [can be read](reads_band) from a `band`.
    pub(super) fn factor_from(
        &mut self,
        rec: &mut Recorder<'_>,
        batch: &Batch,
        band: Option<View<'_, T>>,
    ) -> Result<()> {
        let (gpu, table, cuts) = (rec.gpu().clone(), self.table, Cuts::of(&*self.factors));
        for group in batch {
            let tile = group.width.tile::<T>(&gpu);
            // A step reaches this far back and this far ahead.
            let (variant, iterations, back, ahead) = match group.width {
                Width::Narrow => {
                    let narrow = gpu.tuned_for::<T>(&NARROW);
                    (FACTOR_NARROW.of::<T>(), NARROW_ITERATIONS, narrow, narrow)
                }
                Width::Medium(index) => (MEDIUM[index].factor.of::<T>(), 2 * tile, 0, MEDIUM[index].widest::<T>(&gpu)),
                Width::Wide => {
                    self.factor_wide(rec, group, &cuts)?;
                    continue;
                }
            };
            let most = most_steps::<T>(&gpu, table, group, &cuts) / tile;
            for steps in launches::<T>(&gpu, group.extent.rows.div_ceil(tile), iterations, most) {
                let near = (steps.start * tile).saturating_sub(back)..steps.end * tile + ahead;
                for piece in group.near(table, &cuts, near) {
                    let [stored] = piece.ranges.clone();
                    let launch = bind_steps(rec.launch(variant), &steps, iterations);
                    let launch =
                        launch.work(Work::multiply_add::<T>(&gpu) * piece.count() * steps.len() * tile * ahead * ahead);
                    let launch = piece.bind(launch, table, [stored.start, 0, 0])?.read_some("source", band);
                    let launch = self.bind(launch, stored)?;
                    if group.width == Width::Narrow {
                        launch.invocations(piece.count())
                    } else {
                        launch.workgroups(piece.count())
                    }?;
                }
            }
        }
        Ok(())
    }

    fn factor_wide(&mut self, rec: &mut Recorder<'_>, group: &Group, cuts: &Cuts) -> Result<()> {
        let (Extent { rows, lower, upper, .. }, table) = (group.extent, self.table);
        let (mut panels, tile) = (Panels::new(rec, group)?, group.width.tile::<T>(rec.gpu()));
        let steps = ((lower + upper) / rec.gpu().tuned_for::<T>(&PANEL_WORKGROUP) + 2) * 3 * tile;
        for top in (0..rows).step_by(tile) {
            for piece in group.near(table, cuts, top..top + tile + lower.max(upper)) {
                let [stored] = piece.ranges.clone();
                let launch = panels.bind(rec.launch(WIDE_PANEL.of::<T>()), &piece, top)?.steps(steps);
                self.bind(piece.bind(launch, table, [stored.start, 0, 0])?, stored)?.workgroups(piece.count())?;
                panels.update(rec, (table, &piece), self.factors, top)?;
            }
        }
        Ok(())
    }

    /// Binds what `shaders/banded/factor/pivots.wgsl` declares, with this range of the factors.
    fn bind<'a, 'e>(&'a mut self, launch: Launch<'a, 'e>, stored: Range<usize>) -> Result<Launch<'a, 'e>> {
        let Boost { threshold, relative } = self.boost;
        // This balances the change to the matrix against the growth that a small pivot causes.
        let replacement = threshold.max(crate::scalar::epsilon::<T>().sqrt());
        Ok(launch
            .write("factors", self.factors.slice_mut(stored)?)
            .flag("relative", relative)
            .param("threshold", T::Real::from_parts(threshold, 0.0))
            .param("replacement", T::Real::from_parts(replacement, 0.0))
            .write("state", &mut *self.state))
    }
}

/// Binds what `shaders/banded/lib/steps.wgsl` declares. Each step runs at most `iterations` loop iterations.
pub(super) fn bind_steps<'a, 'e>(launch: Launch<'a, 'e>, steps: &Range<usize>, iterations: usize) -> Launch<'a, 'e> {
    launch.param("first_step", steps.start as u32).param("end_step", steps.end as u32).steps(steps.len() * iterations)
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Direction {
    Forward,
    Backward,
}

/// What a solve works on.
#[derive(Clone, Copy, Debug)]
pub(super) struct Sides {
    /// The right-hand sides of a task that takes them all.
    pub(super) count: usize,
    pub(super) orientation: Orientation,
}

impl Sides {
    /// For tasks that know their own columns.
    pub(super) const FIXED: Self = Self { count: usize::MAX, orientation: Orientation::Plain };

    pub(super) fn columns(&self, group: &Group) -> usize {
        group.extent.columns.min(self.count)
    }
}

/// Factors to solve with.
pub(super) struct Sweeps<'a, T> {
    pub(super) table: &'a Table,
    pub(super) factors: &'a Array<T>,
    pub(super) exchanges: Option<&'a Array<u32>>,
    pub(super) sides: Sides,
}

impl<T: Scalar> Sweeps<'_, T> {
    /// Records x = A⁻¹ x for each task of the batch.
    pub(super) fn solve(&self, rec: &mut Recorder<'_>, batch: &[Group], mut x: ViewMut<'_, T>) -> Result<()> {
        let is_whole = [self.factors.view(), x.view()].iter().all(|array| array.segment_count() == 1);
        for group in batch {
            // An invocation that owns a short right-hand side takes it down and up in one launch.
            let steps = 2 * group.extent.rows.div_ceil(rec.gpu().tuned_for::<T>(&SWEEP_ROWS));
            let is_short = launches::<T>(rec.gpu(), steps, NARROW_ITERATIONS, usize::MAX).count() == 1;
            if group.width == Width::Narrow && self.exchanges.is_none() && is_whole && is_short {
                self.sweep_group(rec, group, Direction::Forward, true, &mut x)?;
            } else {
                self.sweep(rec, std::slice::from_ref(group), Direction::Forward, x.view_mut())?;
                self.sweep(rec, std::slice::from_ref(group), Direction::Backward, x.view_mut())?;
            }
        }
        Ok(())
    }

    /// Records x = (L D)⁻¹ x or x = U⁻¹ x.
    pub(super) fn sweep(
        &self,
        rec: &mut Recorder<'_>,
        batch: &[Group],
        direction: Direction,
        mut x: ViewMut<'_, T>,
    ) -> Result<()> {
        match self.exchanges {
            Some(exchanges) => self.sweep_by_columns(rec, batch, Steps::Exchanges(exchanges), direction, x),
            None => batch.iter().try_for_each(|group| self.sweep_group(rec, group, direction, false, &mut x)),
        }
    }

    /// `and_back` adds the backward sweep of a narrow group.
    fn sweep_group(
        &self,
        rec: &mut Recorder<'_>,
        group: &Group,
        direction: Direction,
        and_back: bool,
        x: &mut ViewMut<'_, T>,
    ) -> Result<()> {
        let (gpu, cuts) = (rec.gpu().clone(), [Cuts::of(self.factors), Cuts::of(&*x)]);
        let (Extent { rows, lower, upper, .. }, columns) = (group.extent, self.sides.columns(group));
        let (variant, step_rows, iterations, groups_each) = match group.width.tiles() {
            None => {
                let iterations = NARROW_ITERATIONS * (1 + usize::from(and_back));
                (SWEEP_NARROW.of::<T>(), gpu.tuned_for::<T>(&SWEEP_ROWS), iterations, None)
            }
            Some(tiles) => {
                let (build, sides) = match columns {
                    1 => (&tiles.one_side, 1),
                    _ => (&tiles.several_sides, gpu.tuned_for::<T>(&SEVERAL_SIDES)),
                };
                let tile = gpu.tuned_for::<T>(tiles.columns);
                let iterations = ((lower.max(upper) + tile) / gpu.tuned(tiles.workgroup) + 2) * (sides / 2 + 4);
                (build.of::<T>(), tile, iterations, Some(columns.div_ceil(sides)))
            }
        };
        // Tiles may start up to a step early.
        let (early, most) = (usize::from(groups_each.is_some()), most_steps::<T>(&gpu, self.table, group, &cuts[0]));
        let ahead = lower.max(upper).max(gpu.tuned_for::<T>(&NARROW));
        for steps in launches::<T>(&gpu, rows.div_ceil(step_rows) + early, iterations, most / step_rows) {
            let near = steps.start.saturating_sub(early) * step_rows..steps.end * step_rows + ahead;
            for piece in self.pieces(group, &cuts, direction, near) {
                let launch = bind_steps(rec.launch(variant), &steps, iterations);
                let entries = Work::multiply_add::<T>(&gpu) * steps.len() * step_rows * (lower.max(upper) + step_rows);
                let launch = launch.work(entries * piece.count() * columns * (1 + usize::from(and_back)));
                let launch = self.bind(launch, (group, &piece), direction, x)?;
                match groups_each {
                    Some(each) => launch.workgroups(piece.count() * each),
                    None => launch.flag("both", and_back).invocations(piece.count() * columns),
                }?;
            }
        }
        Ok(())
    }

    /// The pieces of a launch that keeps to these rows and columns, counted from where the sweep starts.
    pub(super) fn pieces(
        &self,
        group: &Group,
        cuts: &[Cuts; 2],
        direction: Direction,
        near: Range<usize>,
    ) -> Vec<Piece<2>> {
        group.pieces(self.table, cuts.each_ref(), |[matrix, _, sides]: &[Block; 3]| {
            let near = match direction {
                Direction::Forward => near.clone(),
                Direction::Backward => matrix.rows.saturating_sub(near.end)..matrix.rows.saturating_sub(near.start),
            };
            [matrix.reach(&near, &near), sides.reach(&near, &(0..self.sides.count))]
        })
    }

    /// Binds what `shaders/banded/sweep/system.wgsl` declares.
    pub(super) fn bind<'a, 'e>(
        &'a self,
        launch: Launch<'a, 'e>,
        (group, piece): (&Group, &Piece<2>),
        direction: Direction,
        x: &'a mut ViewMut<'_, T>,
    ) -> Result<Launch<'a, 'e>> {
        let [factors, sides] = piece.ranges.clone();
        Ok(piece
            .bind(launch, self.table, [factors.start, 0, sides.start])?
            .param("orientation", self.sides.orientation as u32)
            .flag("backward", direction == Direction::Backward)
            .param("columns", self.sides.columns(group) as u32)
            .read("factors", self.factors.slice(factors)?)
            .write("x", x.slice_mut(sides)?))
    }
}
