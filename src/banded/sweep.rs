//! Launching sweeps: forward and back substitution with the factors.
//!
//! The forward sweep of L D U also divides by D, so the back sweep has no division.

use std::ops::Range;

use super::Orientation;
use super::block::Block;
use super::eliminate::{NARROW_ITERATIONS, bind_steps};
use super::exchange::Transforms;
use super::sections::{Section, SegmentEnds, most_steps};
use super::table::{Group, Table};
use super::task::Extent;
use super::tuning::{NARROW, SEVERAL_SIDES, SWEEP_ROWS, launches};
use super::widths::{SWEEP_NARROW, Width};
use crate::gpu::{Launch, Work};
use crate::{Array, Recorder, Result, Scalar, ViewMut};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Direction {
    Forward,
    Backward,
}

/// The right-hand sides of a solve, and whether it is with the matrix or a transpose.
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
    /// Records x = A⁻¹ x for each task of the set.
    pub(super) fn solve(&self, rec: &mut Recorder<'_>, set: &[Group], mut x: ViewMut<'_, T>) -> Result<()> {
        let is_whole = [self.factors.view(), x.view()].iter().all(|array| array.segment_count() == 1);
        for group in set {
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
        set: &[Group],
        direction: Direction,
        mut x: ViewMut<'_, T>,
    ) -> Result<()> {
        match self.exchanges {
            Some(exchanges) => self.sweep_by_columns(rec, set, Transforms::Exchanges(exchanges), direction, x),
            None => set.iter().try_for_each(|group| self.sweep_group(rec, group, direction, false, &mut x)),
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
        let (gpu, ends) = (rec.gpu().clone(), [SegmentEnds::of(self.factors), SegmentEnds::of(&*x)]);
        let (Extent { rows, lower, upper, .. }, columns) = (group.extent, self.sides.columns(group));
        let (variant, step_rows, iterations, groups_each) = match group.width.sweeps() {
            None => {
                let iterations = NARROW_ITERATIONS * (1 + usize::from(and_back));
                (SWEEP_NARROW.of::<T>(), gpu.tuned_for::<T>(&SWEEP_ROWS), iterations, None)
            }
            Some(sweeps) => {
                let (build, sides) = match columns {
                    1 => (&sweeps.one_side, 1),
                    _ => (&sweeps.several_sides, gpu.tuned_for::<T>(&SEVERAL_SIDES)),
                };
                let panel_columns = gpu.tuned_for::<T>(sweeps.columns);
                let iterations =
                    ((lower.max(upper) + panel_columns) / gpu.tuned(sweeps.workgroup) + 2) * (sides / 2 + 4);
                (build.of::<T>(), panel_columns, iterations, Some(columns.div_ceil(sides)))
            }
        };
        // A sweep's first panel may start before its first row, which takes one more step.
        let (early, most) = (usize::from(groups_each.is_some()), most_steps::<T>(&gpu, self.table, group, &ends[0]));
        let ahead = lower.max(upper).max(gpu.tuned_for::<T>(&NARROW));
        for steps in launches::<T>(&gpu, rows.div_ceil(step_rows) + early, iterations, most / step_rows) {
            let near = steps.start.saturating_sub(early) * step_rows..steps.end * step_rows + ahead;
            for section in self.sections(group, &ends, direction, near) {
                let launch = bind_steps(rec.launch(variant), &steps, iterations);
                let entries = Work::multiply_add::<T>(&gpu) * steps.len() * step_rows * (lower.max(upper) + step_rows);
                let launch = launch.work(entries * section.count() * columns * (1 + usize::from(and_back)));
                let launch = self.bind(launch, group, &section, direction, x)?;
                match groups_each {
                    Some(each) => launch.workgroups(section.count() * each),
                    None => launch.flag("both", and_back).invocations(section.count() * columns),
                }?;
            }
        }
        Ok(())
    }

    /// The sections of a launch that keeps to these rows and columns, counted from where the sweep starts.
    pub(super) fn sections(
        &self,
        group: &Group,
        ends: &[SegmentEnds; 2],
        direction: Direction,
        near: Range<usize>,
    ) -> Vec<Section<2>> {
        group.sections(self.table, ends.each_ref(), |[matrix, _, sides]: &[Block; 3]| {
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
        group: &Group,
        section: &Section<2>,
        direction: Direction,
        x: &'a mut ViewMut<'_, T>,
    ) -> Result<Launch<'a, 'e>> {
        let [factors, sides] = section.ranges.clone();
        Ok(section
            .bind(launch, self.table, [factors.start, 0, sides.start])?
            .param("orientation", self.sides.orientation as u32)
            .flag("backward", direction == Direction::Backward)
            .param("columns", self.sides.columns(group) as u32)
            .read("factors", self.factors.slice(factors)?)
            .write("x", x.slice_mut(sides)?))
    }
}
