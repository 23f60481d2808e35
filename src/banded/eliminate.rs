//! Launching factorisations without row exchanges, and their sweeps, with the kernel that suits each bandwidth.

use std::ops::Range;

use super::Orientation;
use super::block::Block;
use super::panels::{Panels, patches};
use super::pieces::{Cuts, Piece, most_steps};
use super::task::Extent;
use super::tasks::{Batch, Group, Table, Width};
use super::tuning::{
    MEDIUM_TILE, MEDIUM_WORKGROUP, NARROW, NARROW_WORKGROUP, PANEL_WORKGROUP, PATCH_COLUMNS, PATCH_DEPTH, PATCH_ROWS,
    SWEEP_ROWS, SWEEP_SIDES, WIDE_TILE, launches,
};
use crate::gpu::{Kernel, Launch, Work};
use crate::scalar::SCALARS;
use crate::{Array, Recorder, Result, Scalar, ViewMut};

pub(super) static FACTOR_NARROW: Kernel =
    Kernel::new("banded/factor/narrow").types(&[SCALARS]).tuning(&[&NARROW]).workgroup(&NARROW_WORKGROUP);
pub(super) static FACTOR_MEDIUM: Kernel = Kernel::new("banded/factor/medium")
    .types(&[SCALARS])
    .tuning(&[&MEDIUM_TILE, &PATCH_ROWS, &PATCH_COLUMNS, &PATCH_DEPTH])
    .workgroup(&MEDIUM_WORKGROUP);
pub(super) static WIDE_PANEL: Kernel =
    Kernel::new("banded/factor/wide_panel").types(&[SCALARS]).tuning(&[&WIDE_TILE]).workgroup(&PANEL_WORKGROUP);

pub(super) static SWEEP_NARROW: Kernel =
    Kernel::new("banded/sweep/narrow").types(&[SCALARS]).tuning(&[&NARROW, &SWEEP_ROWS]).workgroup(&NARROW_WORKGROUP);
pub(super) static SWEEP_MEDIUM: Kernel = Kernel::new("banded/sweep/tiles")
    .types(&[SCALARS])
    .choices(&[("width", &["medium"])])
    .tuning(&[&MEDIUM_TILE, &SWEEP_SIDES])
    .workgroup(&MEDIUM_WORKGROUP);
pub(super) static SWEEP_WIDE: Kernel = Kernel::new("banded/sweep/tiles")
    .types(&[SCALARS])
    .choices(&[("width", &["wide"])])
    .tuning(&[&WIDE_TILE, &SWEEP_SIDES]);

/// A narrow kernel's step is unrolled, and takes as long as this many turns of a loop.
const NARROW_ITERATIONS: usize = 4;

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
        let (gpu, table, cuts) = (rec.gpu().clone(), self.table, Cuts::of(&*self.factors));
        for group in batch {
            let Extent { rows, lower, upper, .. } = group.extent;
            let (widest, most) = (lower.max(upper), most_steps::<T>(&gpu, table, group, &cuts));
            match group.width {
                Width::Narrow => {
                    for steps in launches::<T>(&gpu, rows, NARROW_ITERATIONS, most) {
                        let narrow = gpu.tuned_for::<T>(&NARROW);
                        let near = steps.start.saturating_sub(narrow)..steps.end + narrow;
                        for piece in group.near(table, &cuts, near) {
                            let launch = bind_steps(rec.launch(FACTOR_NARROW.of::<T>()), &steps, NARROW_ITERATIONS);
                            self.bind(launch, &piece)?.invocations(piece.count())?;
                        }
                    }
                }
                Width::Medium => {
                    let (tile, lanes) = (gpu.tuned_for::<T>(&MEDIUM_TILE), gpu.tuned(&MEDIUM_WORKGROUP));
                    let rounds = [lower + upper, patches::<T>(&gpu, lower, upper)].map(|items| items / lanes + 2);
                    let iterations = rounds.iter().sum::<usize>() * (tile + 2);
                    for steps in launches::<T>(&gpu, rows.div_ceil(tile), iterations, most / tile) {
                        for piece in group.near(table, &cuts, steps.start * tile..steps.end * tile + widest) {
                            let launch = bind_steps(rec.launch(FACTOR_MEDIUM.of::<T>()), &steps, iterations);
                            self.bind(launch, &piece)?.workgroups(piece.count())?;
                        }
                    }
                }
                Width::Wide => {
                    let (mut panels, tile) = (Panels::new(rec, group)?, gpu.tuned_for::<T>(&WIDE_TILE));
                    for top in (0..rows).step_by(tile) {
                        for piece in group.near(table, &cuts, top..top + tile + widest) {
                            let launch = panels.bind(rec.launch(WIDE_PANEL.of::<T>()), &piece, top)?;
                            let launch = launch.steps(((lower + upper) / gpu.tuned(&PANEL_WORKGROUP) + 2) * 3 * tile);
                            self.bind(launch, &piece)?.workgroups(piece.count())?;
                            panels.update(rec, (table, &piece), self.factors, top)?;
                        }
                    }
                }
            }
        }
        Ok(())
    }

    /// Binds what `shaders/banded/factor/pivots.wgsl` declares.
    fn bind<'a, 'e>(&'a mut self, launch: Launch<'a, 'e>, piece: &Piece<1>) -> Result<Launch<'a, 'e>> {
        let Boost { threshold, relative } = self.boost;
        // This balances the change to the matrix against the growth that a small pivot causes.
        let replacement = threshold.max(crate::scalar::epsilon::<T>().sqrt());
        Ok(piece
            .bind_factors(launch, self.table, self.factors)?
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
    pub(super) fn solve(&self, rec: &mut Recorder<'_>, batch: &Batch, mut x: ViewMut<'_, T>) -> Result<()> {
        self.sweep(rec, batch, Direction::Forward, x.view_mut())?;
        self.sweep(rec, batch, Direction::Backward, x)
    }

    /// Records x = (L D)⁻¹ x or x = U⁻¹ x.
    pub(super) fn sweep(
        &self,
        rec: &mut Recorder<'_>,
        batch: &Batch,
        direction: Direction,
        mut x: ViewMut<'_, T>,
    ) -> Result<()> {
        if let Some(exchanges) = self.exchanges {
            return self.sweep_with_exchanges(rec, batch, exchanges, direction, x);
        }
        let (gpu, cuts) = (rec.gpu().clone(), [Cuts::of(self.factors), Cuts::of(&x)]);
        for group in batch {
            let (Extent { rows, lower, upper, .. }, columns) = (group.extent, self.sides.columns(group));
            let tiled = |variant, tile, lanes: usize| {
                let (tile, sides) = (gpu.tuned_for::<T>(tile), gpu.tuned(&SWEEP_SIDES));
                let iterations = ((lower.max(upper) + tile) / lanes + 4) * (sides.min(columns) + 2);
                (variant, tile, iterations, Some(columns.div_ceil(sides)))
            };
            let (variant, step_rows, iterations, groups_each) = match group.width {
                Width::Narrow => (SWEEP_NARROW.of::<T>(), gpu.tuned_for::<T>(&SWEEP_ROWS), NARROW_ITERATIONS, None),
                Width::Medium => {
                    tiled(SWEEP_MEDIUM.of::<T>().with("width", "medium"), &MEDIUM_TILE, gpu.tuned(&MEDIUM_WORKGROUP))
                }
                Width::Wide => tiled(SWEEP_WIDE.of::<T>().with("width", "wide"), &WIDE_TILE, Kernel::WORKGROUP),
            };
            // Tiles may start up to a step early.
            let (early, most) =
                (usize::from(groups_each.is_some()), most_steps::<T>(&gpu, self.table, group, &cuts[0]));
            let ahead = lower.max(upper).max(gpu.tuned_for::<T>(&NARROW));
            for steps in launches::<T>(&gpu, rows.div_ceil(step_rows) + early, iterations, most / step_rows) {
                let near = steps.start.saturating_sub(early) * step_rows..steps.end * step_rows + ahead;
                for piece in self.pieces(group, &cuts, direction, near) {
                    let alone = (piece.count() * columns).div_ceil(gpu.tuned(&NARROW_WORKGROUP));
                    let launch = bind_steps(rec.launch(variant), &steps, iterations);
                    let entries =
                        Work::multiply_add::<T>(&gpu) * steps.len() * step_rows * (lower.max(upper) + step_rows);
                    let launch = launch.work(entries * piece.count() * columns);
                    let launch = self.bind(launch, (group, &piece), direction, &mut x)?;
                    launch.workgroups(groups_each.map_or(alone, |each| piece.count() * each))?;
                }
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
